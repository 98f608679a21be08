use expect_test::expect;

use super::check;
use crate::harness::Workspace;

#[test]
fn real_phpunit_runs_every_selected_test() {
    let workspace = Workspace::new(
        r#"
        //- shop/phpunit.xml.dist
        <phpunit bootstrap="tests/bootstrap.php" cacheResult="false">
            <testsuites>
                <testsuite name="unit">
                    <directory>tests</directory>
                    <exclude>tests/Slow</exclude>
                </testsuite>
            </testsuites>
        </phpunit>
        //- shop/src/tax.php
        <?php
        function rate(string $shape) {
            file_put_contents(getenv('RAN'), "$shape\n", FILE_APPEND);
            if (getenv('PLANTED')) { throw new RuntimeException($shape); }
            return [[1]];
        }
        //- shop/tests/bootstrap.php
        <?php
        require __DIR__ . '/../src/tax.php';
        require __DIR__ . '/Support.php';
        //- shop/tests/Support.php
        <?php
        namespace Shop\Tests;
        abstract class Contract extends \PHPUnit\Framework\TestCase {
            public function testInherited() { $this->assertNotNull(rate("inherited")); }
        }
        trait Shared {
            public function testFromTrait() { $this->assertNotNull(rate("trait")); }
        }
        //- shop/tests/TaxTest.php
        <?php
        namespace Shop\Tests;
        class TaxTest extends Contract {
            use Shared;
            public function testPlain() { $this->assertNotNull(rate("plain")); }
            /** @test */
            public function it_is_marked() { $this->assertNotNull(rate("marked")); }
            /** @dataProvider cases */
            public function testProvided($number) { $this->assertSame(1, $number); }
            public static function cases() { return rate("provider"); }
            public function testFirst() { $this->assertTrue(true); }
            /** @depends testFirst */
            public function testSecond() { $this->assertNotNull(rate("dependent")); }
            public function testUnrelated() { $this->assertTrue(true); }
        }
        //- shop/tests/HookTest.php
        <?php
        class HookTest extends PHPUnit\Framework\TestCase {
            protected function setUp(): void { rate("hook"); }
            public function testHooked() { $this->assertTrue(true); }
        }
        //- shop/tests/Slow/SlowTest.php
        <?php
        class SlowTest extends PHPUnit\Framework\TestCase {
            public function testExcluded() { $this->assertNotNull(rate("excluded")); }
        }
        //- shop/tests/OddlyNamed.php
        <?php
        class OddlyNamed extends PHPUnit\Framework\TestCase {
            public function testOdd() { $this->assertNotNull(rate("odd")); }
        }
        "#,
    );
    check(
        &workspace,
        "",
        expect![[r#"
        (cd shop && phpunit --filter "/\\b(HookTest::testHooked|TaxTest::\\w+)\\b/")
        (cd shop && phpunit --filter "/\\b(OddlyNamed::testOdd)\\b/" tests/OddlyNamed.php)
        (cd shop && phpunit --filter "/\\b(SlowTest::testExcluded)\\b/" tests/Slow/SlowTest.php)

        (cd shop && phpunit --filter "/\\b(HookTest::\\w+|TaxTest::\\w+)\\b/")
        (cd shop && phpunit tests/OddlyNamed.php)
        (cd shop && phpunit tests/Slow/SlowTest.php)

        (cd shop && phpunit tests)
        (cd shop && phpunit tests/OddlyNamed.php)
        (cd shop && phpunit tests/Slow)

        (cd shop && phpunit)
        (cd shop && phpunit tests/OddlyNamed.php)
        (cd shop && phpunit tests/Slow)
    "#]],
    );
}
