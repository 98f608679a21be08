<?php

declare(strict_types=1);

namespace Oracle;

use PhpParser\Node\Stmt;

/** The `def` rows of a tree, and their ids by name or by place. */
final class Definitions
{
    /** @var array<string, array<string, mixed>> by id */
    public array $rows = [];
    /** @var array<string, list<string>> by qualified name in lower case */
    public array $functions = [];
    /** @var array<string, list<string>> likewise */
    public array $classes = [];
    /** @var array<string, string> by `FILE:OFFSET` of the name */
    public array $methods = [];
    /** @var array<string, true> */
    private array $namespaces = [];

    /** @param array<Source> $sources */
    public function __construct(array $sources)
    {
        foreach ($sources as $source) {
            foreach ($source->nodes as $node) {
                if ($node instanceof Stmt\Function_) {
                    $this->functions[$node->namespacedName->toLowerString()][] = $this->add($source, $node, 'function');
                } elseif ($node instanceof Stmt\ClassLike && $node->name) {
                    $this->classes[$node->namespacedName->toLowerString()][] = $this->add($source, $node, 'class');
                    $this->namespaces[self::outermostNamespace($node->namespacedName->toString())] = true;
                } elseif ($node instanceof Stmt\ClassMethod) {
                    $this->addMethod($source, $node);
                }
            }
        }
    }

    public static function id(Source $source, Stmt\Function_|Stmt\ClassLike|Stmt\ClassMethod $node): string
    {
        return "$source->path:{$node->name->getStartLine()}:$node->name";
    }

    /** Whether a class of the tree has the same outermost namespace as `$class`. */
    public function sharesNamespace(string $class): bool
    {
        return isset($this->namespaces[self::outermostNamespace($class)]);
    }

    private static function outermostNamespace(string $class): string
    {
        return strtolower((string) strstr(ltrim($class, '\\'), '\\', true));
    }

    private function addMethod(Source $source, Stmt\ClassMethod $method): void
    {
        $id = $this->add($source, $method, 'method');
        $this->methods["$source->file:{$method->name->getStartFilePos()}"] = $id;
        $class = Source::classAround($method);
        if ($method->name->toLowerString() === '__construct' && $class->name) {
            $this->rows[$id]['constructs'] = self::id($source, $class);
        }
    }

    private function add(Source $source, Stmt\Function_|Stmt\ClassLike|Stmt\ClassMethod $node, string $kind): string
    {
        $id = self::id($source, $node);
        $this->rows[$id] = [
            'type' => 'def',
            'id' => $id,
            'kind' => $kind,
            'name' => $node->name->name,
            'path' => $source->path,
            'line' => $node->name->getStartLine(),
            'start_line' => $node->getStartLine(),
            'end_line' => $node->getEndLine(),
            'caller' => $kind !== 'class',
            'active' => true,
        ];
        return $id;
    }
}
