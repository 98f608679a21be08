<?php

declare(strict_types=1);

namespace Oracle;

use PhpParser\Node;
use PhpParser\Node\Expr;
use PhpParser\Node\Name;
use PhpParser\Node\Scalar\String_;
use PhpParser\Node\Stmt;
use Psalm\Codebase;
use Psalm\Storage\ClassLikeStorage;
use Psalm\Type\Atomic;
use Psalm\Type\Union;

/**
 * The `site` rows of one file.
 *
 * A binding is the list of a call's targets, or the verdict of a call that has none.
 */
final class Sites
{
    public function __construct(
        private readonly Codebase $codebase,
        private readonly Definitions $definitions,
        private readonly Source $source,
    ) {
    }

    /** @return list<array<string, mixed>> */
    public function rows(): array
    {
        $rows = array_merge(...array_map($this->rowsOf(...), $this->source->nodes));
        usort($rows, fn (array $first, array $second) => $first['line'] <=> $second['line']);
        return $rows;
    }

    private function rowsOf(Node $node): array
    {
        return match (true) {
            $node instanceof Expr\FuncCall => $this->functionCall($node),
            $node instanceof Expr\MethodCall,
            $node instanceof Expr\NullsafeMethodCall => $this->methodCall($node, $node->var, 'method'),
            $node instanceof Expr\StaticCall => $this->methodCall($node, $node->class, 'free'),
            $node instanceof Expr\New_ => $this->creation($node),
            $node instanceof Node\Attribute => $this->construction($node->name, 'mention'),
            $node instanceof Expr\Array_ => $this->arrayCallable($node),
            $node instanceof String_ => $this->stringCallable($node),
            default => [],
        };
    }

    private function site(Node $at, string $name, string $form, array|string $binding): array
    {
        if ($form === 'mention' && $binding === 'external') {
            return [];
        }
        $place = ['type' => 'site', 'path' => $this->source->path, 'line' => $at->getStartLine()];
        $verdict = is_array($binding)
            ? ['verdict' => 'internal', 'targets' => array_values(array_unique($binding))]
            : ['verdict' => $binding];
        return [$place + ['name' => $name, 'form' => $form] + $verdict];
    }

    private function functionCall(Expr\FuncCall $call): array
    {
        if (!$call->name instanceof Name) {
            return $this->site($call->name, '', 'free', 'variable');
        }
        $local = $call->name->getAttribute('namespacedName', $call->name);
        $functions = $this->definitions->functions;
        $binding = $functions[$local->toLowerString()] ?? $functions[$call->name->toLowerString()] ?? 'external';
        $form = $call->isFirstClassCallable() ? 'mention' : 'free';
        return $this->site($call->name, $call->name->getLast(), $form, $binding);
    }

    private function methodCall(Expr\CallLike $call, Expr|Name $receiver, string $form): array
    {
        if (!$call->name instanceof Node\Identifier) {
            return $this->site($call->name, '', $form, 'variable');
        }
        $name = $call->name->name;
        $binding = $this->member($receiver, $name);
        if ($receiver instanceof Name && $call->name->toLowerString() === '__construct') {
            $class = $this->classesOf($receiver)[0] ?? '';
            $binding = $this->constructor($class) ?: $binding;
        }
        return $this->site($call->name, $name, $call->isFirstClassCallable() ? 'mention' : $form, $binding);
    }

    private function creation(Expr\New_ $new): array
    {
        if ($new->class instanceof Stmt\Class_) {
            return $new->class->extends ? $this->construction($new->class->extends, 'mention') : [];
        }
        return $new->class instanceof Name
            ? $this->construction($new->class, 'free')
            : $this->site($new->class, '', 'free', 'variable');
    }

    private function construction(Name $name, string $form): array
    {
        $class = $this->classesOf($name)[0] ?? null;
        if ($class === null || ($name->isSpecialClassName() && Source::classAround($name) instanceof Stmt\Trait_)) {
            return $this->site($name, '', $form, 'variable');
        }
        return $this->site($name, (new Name($class))->getLast(), $form, $this->constructor($class) ?: 'external');
    }

    /** @return list<string> a class of the corpus, then the constructor that it has or inherits */
    private function constructor(string $class): array
    {
        $classes = $this->definitions->classes[strtolower($class)] ?? [];
        $constructor = $this->method($class, '__construct');
        return $classes && is_array($constructor) ? [...$classes, ...$constructor] : $classes;
    }

    private function arrayCallable(Expr\Array_ $array): array
    {
        [$receiver, $name] = count($array->items) === 2 ? $array->items : [null, null];
        if (!$receiver || $receiver->key || !$name?->value instanceof String_ || $name->key) {
            return [];
        }
        $owner = $receiver->value;
        if ($owner instanceof Expr\ClassConstFetch && $owner->class instanceof Name) {
            $owner = $owner->class;
        }
        $method = $name->value->value;
        $binding = $owner instanceof String_ ? $this->method($owner->value, $method) : $this->member($owner, $method);
        if ($binding === 'unknown' && !$owner instanceof Expr\Variable && !$owner instanceof Expr\PropertyFetch) {
            return [];
        }
        return $this->site($name, $method, 'mention', $binding);
    }

    private function stringCallable(String_ $string): array
    {
        $parts = explode('::', ltrim($string->value, '\\'));
        $binding = count($parts) === 2
            ? $this->method(...$parts)
            : $this->definitions->functions[strtolower($parts[0])] ?? 'external';
        $name = preg_replace('/.*\\\\/', '', end($parts));
        return is_array($binding) ? $this->site($string, $name, 'mention', $binding) : [];
    }

    private function member(Expr|Name $receiver, string $name): array|string
    {
        $class = Source::classAround($receiver);
        $isOwn = $receiver instanceof Name
            ? in_array($receiver->toLowerString(), ['self', 'static'], true)
            : $receiver instanceof Expr\Variable && $receiver->name === 'this';
        // In a trait, Psalm's `$this` is each class that uses it, and such a class may override the method.
        $own = $isOwn && $class instanceof Stmt\Trait_ ? $class->getMethod($name) : null;
        $bindings = $own ? [[Definitions::id($this->source, $own)]] : [];
        $classes = $this->classesOf($receiver);
        if (!$classes && $isOwn && $class?->name) {
            $classes = [$class->namespacedName->toString()];
        }
        foreach ($classes as $each) {
            $bindings[] = $each === null ? 'unknown' : $this->method($each, $name);
        }
        $targets = array_merge(...array_filter($bindings, is_array(...)));
        return $targets ?: (array_unique($bindings) === ['external'] ? 'external' : 'unknown');
    }

    private function method(string $class, string $name): array|string
    {
        $storage = $this->storage($class);
        if (!$storage) {
            // A missing class in the corpus's own namespace is usually a docblock's name that lacks its import.
            return $this->definitions->sharesNamespace($class) ? 'unknown' : 'external';
        }
        $declared = null;
        // An abstract class's table lacks the methods that it leaves to its interfaces.
        foreach ([$class, ...array_values($storage->class_implements)] as $owner) {
            $declared ??= $this->storage($owner)?->declaring_method_ids[strtolower($name)] ?? null;
        }
        $method = $declared ? $this->storage($declared->fq_class_name)?->methods[$declared->method_name] ?? null : null;
        if (!$method) {
            return 'unknown';
        }
        $place = "{$method->location?->file_path}:{$method->location?->raw_file_start}";
        return isset($this->definitions->methods[$place]) ? [$this->definitions->methods[$place]] : 'external';
    }

    private function storage(string $class): ?ClassLikeStorage
    {
        $class = $this->codebase->classlikes->getUnAliasedName(ltrim($class, '\\'));
        $provider = $this->codebase->classlike_storage_provider;
        return $provider->has($class) ? $provider->get($class) : null;
    }

    /** @return list<?string> the classes that a receiver may have, with null for one that Psalm cannot name */
    private function classesOf(Expr|Name $receiver): array
    {
        if ($receiver instanceof Expr) {
            return array_merge(...array_map(self::classesIn(...), Types::of($this->source->file, $receiver)));
        }
        if (!$receiver->isSpecialClassName()) {
            return [$receiver->toString()];
        }
        $class = Source::classAround($receiver);
        if ($receiver->toLowerString() === 'parent') {
            return [$class instanceof Stmt\Class_ ? $class->extends?->toString() : null];
        }
        return [$class?->name ? $class->namespacedName->toString() : null];
    }

    /** @return list<?string> */
    private static function classesIn(Union|Atomic $type): array
    {
        $all = fn (array $types) => array_merge(...array_map(self::classesIn(...), array_values($types)));
        return match (true) {
            $type instanceof Union => $all($type->getAtomicTypes()),
            $type instanceof Atomic\TNamedObject => [$type->value, ...$all($type->extra_types)],
            $type instanceof Atomic\TTemplateParam => $all([$type->as, ...$type->extra_types]),
            $type instanceof Atomic\TLiteralClassString => [$type->value],
            $type instanceof Atomic\TClassString && $type->as_type => self::classesIn($type->as_type),
            $type instanceof Atomic\TNull, $type instanceof Atomic\TFalse => [],
            default => [null],
        };
    }
}
