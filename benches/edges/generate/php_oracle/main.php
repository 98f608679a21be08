<?php

/**
 * Prints gold rows for the PHP tree in DIR: `php main.php DIR [FOLDER | library=FOLDER]...`.
 *
 * PHP-Parser finds the definitions and the calls; Psalm says each receiver's type and where a method is declared.
 */

declare(strict_types=1);

namespace Oracle;

use Psalm\Config;
use Psalm\Internal\Analyzer\ProjectAnalyzer;
use Psalm\Internal\IncludeCollector;
use Psalm\Internal\Provider\FileProvider;
use Psalm\Internal\Provider\Providers;
use Psalm\Internal\VersionUtils;
use Psalm\Report\ReportOptions;

$psalm = getenv('PSALM_HOME') ?: throw new \RuntimeException('PSALM_HOME is not set');
require "$psalm/vendor/autoload.php";
require __DIR__ . '/Definitions.php';
require __DIR__ . '/Sites.php';
require __DIR__ . '/Source.php';
require __DIR__ . '/Types.php';

/** @param list<string> $extras */
function configuration(string $root, array $extras): Config
{
    $folders = $libraries = '';
    foreach ($extras as $extra) {
        $element = sprintf('<directory name="%s"/>', htmlspecialchars(preg_replace('/^library=/', '', $extra)));
        if (str_starts_with($extra, 'library=')) {
            $libraries .= $element;
        } else {
            $folders .= $element;
        }
    }
    $folders = $folders ?: '<directory name="."/>';
    $config = Config::loadFromXML("$root/", <<<XML
        <psalm xmlns="https://getpsalm.org/schema/config" errorLevel="8" cacheDirectory="$root/../psalm-cache"
            findUnusedCode="false" findUnusedBaselineEntry="false">
          <projectFiles>$folders</projectFiles>
          <extraFiles>$libraries</extraFiles>
        </psalm>
        XML, $root);
    $config->setIncludeCollector(new IncludeCollector());
    $config->eventDispatcher->registerClass(Types::class);
    return $config;
}

/**
 * @param list<string> $extras
 * @return iterable<array<string, mixed>>
 */
function rows(string $root, array $extras): iterable
{
    yield ['type' => 'oracle', 'name' => 'Psalm ' . VersionUtils::getPsalmVersion()];
    $config = configuration($root, $extras);
    $files = new FileProvider();
    $analyzer = new ProjectAnalyzer($config, new Providers($files), new ReportOptions());
    $analyzer->check($root);

    $paths = [];
    foreach ($config->getProjectDirectories() as $folder) {
        array_push($paths, ...$files->getFilesInDir($folder, ['php']));
    }
    sort($paths);
    $sources = array_filter(array_map(fn (string $file) => Source::parse($root, $file), array_unique($paths)));
    $definitions = new Definitions($sources);
    foreach ($sources as $source) {
        yield ['type' => 'file', 'path' => $source->path];
    }
    yield from $definitions->rows;
    foreach ($sources as $source) {
        yield from (new Sites($analyzer->getCodebase(), $definitions, $source))->rows();
    }
}

ini_set('memory_limit', '-1');
ini_set('display_errors', 'stderr');
gc_disable();
define('PSALM_VERSION', VersionUtils::getPsalmVersion());
define('PHP_PARSER_VERSION', VersionUtils::getPhpParserVersion());
// Psalm would take what is left in $argv for paths to check.
$arguments = array_splice($argv, 1);
chdir(array_shift($arguments));
foreach (rows(getcwd(), $arguments) as $row) {
    echo json_encode($row, JSON_THROW_ON_ERROR | JSON_INVALID_UTF8_SUBSTITUTE), "\n";
}
