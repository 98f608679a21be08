<?php

declare(strict_types=1);

namespace Oracle;

use PhpParser\Node\Expr;
use Psalm\Node\VirtualNode;
use Psalm\Plugin\EventHandler\AfterExpressionAnalysisInterface;
use Psalm\Plugin\EventHandler\Event\AfterExpressionAnalysisEvent;
use Psalm\Type\Union;

/** Keeps the type that Psalm infers for each expression. Psalm calls its hooks statically. */
final class Types implements AfterExpressionAnalysisInterface
{
    /** @var array<string, array<string, Union>> by place, then by class: a trait is analysed once for each user */
    private static array $types = [];

    public static function afterExpressionAnalysis(AfterExpressionAnalysisEvent $event): ?bool
    {
        $expression = $event->getExpr();
        $source = $event->getStatementsSource();
        if (!$expression instanceof VirtualNode && $type = $source->getNodeTypeProvider()->getType($expression)) {
            self::$types[self::place($source->getFilePath(), $expression)][$event->getContext()->self ?? ''] = $type;
        }
        return null;
    }

    /** @return list<Union> */
    public static function of(string $file, Expr $expression): array
    {
        $types = self::$types[self::place($file, $expression)] ?? [];
        ksort($types);
        return array_values($types);
    }

    private static function place(string $file, Expr $expression): string
    {
        return "$file:{$expression->getStartFilePos()}:{$expression->getEndFilePos()}";
    }
}
