use expect_test::expect;

use super::check;
use crate::harness::Workspace;
use crate::impact::runners::{GRADLE, MAVEN, write_poms};

const SHOP: &str = r#"
    //- core/src/main/java/com/acme/Tax.java
    package com.acme;
    import java.nio.file.*;
    public class Tax {
        public static void rate(String shape) throws Exception {
            Files.write(Paths.get(System.getenv("RAN")), (shape + "\n").getBytes(), StandardOpenOption.APPEND);
            if (System.getenv("PLANTED") != null) throw new AssertionError(shape);
        }
    }
    //- web/src/test/java/com/acme/shop/TillTest.java
    package com.acme.shop;
    import com.acme.Tax;
    import org.junit.Test;
    public class TillTest {
        @Test public void rings() throws Exception { Tax.rate("plain"); }
        public static class Inner {
            @Test public void nested() throws Exception { Tax.rate("a nested class"); }
        }
    }
    //- web/src/test/java/com/acme/shop/RowsTest.java
    package com.acme.shop;
    import com.acme.Tax;
    import org.junit.runners.Parameterized;
    @org.junit.runner.RunWith(Parameterized.class)
    public class RowsTest {
        @Parameterized.Parameters public static Object[] rows() { return new Object[] {1}; }
        @Parameterized.Parameter public int row;
        @org.junit.Test public void adds() throws Exception { Tax.rate("rows"); }
    }
    //- web/src/test/java/com/acme/cart/CartSpec.java
    package com.acme.cart;
    import com.acme.Tax;
    public class CartSpec {
        @org.junit.Test public void fills() throws Exception { Tax.rate("a class of another name"); }
    }
"#;

#[test]
fn real_maven_runs_every_selected_test() {
    let workspace = Workspace::new(SHOP);
    write_poms(&workspace, "<properties><skipTests>true</skipTests></properties>");
    check(
        &workspace,
        MAVEN,
        expect![[r#"
        mvn test '-DskipTests=false' -pl web -am '-Dsurefire.failIfNoSpecifiedTests=false' '-DfailIfNoTests=false' '-Dtest=com.acme.cart.CartSpec#fills,com.acme.shop.RowsTest#adds*,com.acme.shop.TillTest#rings,com.acme.shop.TillTest$Inner#nested'

        mvn test '-DskipTests=false' -pl web -am '-Dsurefire.failIfNoSpecifiedTests=false' '-DfailIfNoTests=false' '-Dtest=com.acme.cart.CartSpec*,com.acme.shop.RowsTest*,com.acme.shop.TillTest*'

        mvn test '-DskipTests=false' -pl web -am '-Dsurefire.failIfNoSpecifiedTests=false' '-DfailIfNoTests=false' '-Dtest=com/acme/cart/*,com/acme/shop/*'

        mvn test '-DskipTests=false' -pl web -am '-Dsurefire.failIfNoSpecifiedTests=false' '-DfailIfNoTests=false' '-Dtest=com/acme/cart/*,com/acme/shop/*'
        mvn test '-DskipTests=false'
    "#]],
    );
}

#[test]
fn real_gradle_runs_every_selected_test() {
    let workspace = Workspace::new(SHOP);
    workspace.add(
        r#"
        //- settings.gradle
        include 'core', 'web'
        //- build.gradle
        subprojects { apply plugin: 'java' }
        project(':web') {
            dependencies { compile project(':core'), files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }
            sourceSets { slowTest { compileClasspath += configurations.compile; runtimeClasspath += configurations.compile } }
            task slowTest(type: Test) {
                testClassesDirs = sourceSets.slowTest.output.classesDirs
                classpath = sourceSets.slowTest.runtimeClasspath
            }
            // The planted failure is in no file, so Gradle would take the last result for current.
            tasks.withType(Test) { outputs.upToDateWhen { false } }
        }
        //- web/src/slowTest/java/com/acme/SlowTest.java
        package com.acme;
        public class SlowTest {
            @org.junit.Test public void waits() throws Exception { Tax.rate("another source set"); }
        }
        "#,
    );
    check(
        &workspace,
        GRADLE,
        expect![[r#"
        gradle :web:slowTest --tests 'com.acme.SlowTest.waits*' :web:test --tests 'com.acme.cart.CartSpec.fills*' --tests 'com.acme.shop.RowsTest.adds*' --tests 'com.acme.shop.TillTest.rings*' --tests 'com.acme.shop.TillTest$Inner.nested*'

        gradle :web:slowTest --tests 'com.acme.SlowTest*' :web:test --tests 'com.acme.cart.CartSpec*' --tests 'com.acme.shop.RowsTest*' --tests 'com.acme.shop.TillTest*'

        gradle :web:slowTest --tests 'com.acme.*' :web:test --tests 'com.acme.cart.*' --tests 'com.acme.shop.*'

        gradle :web:slowTest test
    "#]],
    );
}
