<?php

declare(strict_types=1);

namespace Oracle;

use PhpParser\Error;
use PhpParser\Lexer\Emulative;
use PhpParser\Node;
use PhpParser\NodeFinder;
use PhpParser\NodeTraverser;
use PhpParser\NodeVisitor\NameResolver;
use PhpParser\NodeVisitor\ParentConnectingVisitor;
use PhpParser\ParserFactory;

/** One file's syntax tree, with its names resolved. */
final class Source
{
    /** @param list<Node> $nodes every node, in the order of the text */
    private function __construct(
        public readonly string $file,
        public readonly string $path,
        public readonly array $nodes,
    ) {
    }

    public static function parse(string $root, string $file): ?self
    {
        $lexer = new Emulative(['usedAttributes' => ['startLine', 'endLine', 'startFilePos', 'endFilePos']]);
        $traverser = new NodeTraverser();
        $traverser->addVisitor(new NameResolver());
        $traverser->addVisitor(new ParentConnectingVisitor());
        try {
            $parser = (new ParserFactory())->create(ParserFactory::ONLY_PHP7, $lexer);
            $statements = $traverser->traverse($parser->parse(file_get_contents($file)));
        } catch (Error $error) {
            fwrite(STDERR, "left out $file: {$error->getMessage()}\n");
            return null;
        }
        return new self($file, substr($file, strlen("$root/")), (new NodeFinder())->find($statements, fn () => true));
    }

    public static function classAround(Node $node): ?Node\Stmt\ClassLike
    {
        do {
            $node = $node->getAttribute('parent');
        } while ($node && !$node instanceof Node\Stmt\ClassLike);
        return $node;
    }
}
