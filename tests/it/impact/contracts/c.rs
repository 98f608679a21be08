use expect_test::expect;

use super::check;
use crate::harness::Workspace;

#[test]
fn real_ctest_builds_and_runs_every_selected_test() {
    let workspace = Workspace::new(
        r#"
        //- native/CMakeLists.txt
        cmake_minimum_required(VERSION 3.20)
        project(shop C CXX)
        enable_testing()
        add_library(tax tax.c)
        include_directories(.)
        link_libraries(tax)
        add_subdirectory(tests)
        //- native/tax.h
        #ifdef __cplusplus
        extern "C"
        #endif
        void rate(const char *shape);
        //- native/tax.c
        #include <stdio.h>
        #include <stdlib.h>
        void rate(const char *shape) {
            FILE *log = fopen(getenv("RAN"), "a");
            fprintf(log, "%s\n", shape);
            fclose(log);
            if (getenv("PLANTED")) exit(1);
        }
        //- native/tests/CMakeLists.txt
        find_package(GTest REQUIRED)
        find_package(Catch2 REQUIRED)
        include(GoogleTest)
        include(Catch)
        set(SOURCES google_test.cc) # One for now.
        add_executable(google
                       ${SOURCES})
        target_link_libraries(google GTest::gtest_main)
        gtest_discover_tests(google TEST_PREFIX unit.)
        add_executable(titled titled_test.cc)
        target_link_libraries(titled Catch2::Catch2WithMain)
        catch_discover_tests(titled)
        add_executable(plain plain_test.c)
        add_test(NAME plain.program COMMAND plain)
        //- native/tests/google_test.cc
        #include <gtest/gtest.h>
        #include "tax.h"
        TEST(Taxes, Plain) { rate("plain"); }
        struct Hooked : testing::Test { void SetUp() override { rate("set-up"); } };
        TEST_F(Hooked, Empty) {}
        struct Rows : testing::TestWithParam<int> {};
        TEST_P(Rows, Each) { rate("parameters"); }
        INSTANTIATE_TEST_SUITE_P(Few, Rows, testing::Values(1, 2));
        template <class T> struct Typed : testing::Test {};
        TYPED_TEST_SUITE(Typed, testing::Types<int>);
        TYPED_TEST(Typed, Holds) { rate("types"); }
        //- native/tests/titled_test.cc
        #include <catch2/catch.hpp>
        #include "tax.h"
        TEST_CASE("it is 19% (or $0.19?)", "[tax]") { rate("title"); }
        SCENARIO("a sale") { GIVEN("a cart") { rate("scenario"); } }
        //- native/tests/plain_test.c
        #include "tax.h"
        int main(void) { rate("program"); return 0; }
        "#,
    );
    check(
        &workspace,
        "",
        expect![[r#"
            (cd native && cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure '--no-tests=error' -R 'Taxes.*[.]Plain|Hooked.*[.]Empty|Rows.*[.]Each|Typed.*[.]Holds|plain[.]program$|it is 19% [(]or [$]0[.]19[?][)]|a sale')

            (cd native && cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure '--no-tests=error' -R 'Taxes|Hooked|Rows|Typed|plain[.]program$|it is 19% [(]or [$]0[.]19[?][)]|a sale')

            (cd native && cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure '--no-tests=error')
        "#]],
    );
}
