// What kotlin_oracle.py needs from the parser and the class reader in kotlin-compiler.jar, as JSON lines.
//
//   KotlinFacts sources DIR COPY PATH...   prints the definitions and call sites of each Kotlin or Java file, and
//                                          writes it to COPY with `@lodemap.Def(NUMBER)` on each definition
//   KotlinFacts classes DIR JAR...         prints the classes in DIR with their calls, then their supertypes
import com.intellij.lang.java.JavaLanguage;
import com.intellij.openapi.util.Disposer;
import com.intellij.psi.*;
import com.intellij.psi.util.PsiTreeUtil;
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.function.UnaryOperator;
import java.util.stream.*;
import org.jetbrains.kotlin.cli.jvm.compiler.*;
import org.jetbrains.kotlin.config.CompilerConfiguration;
import org.jetbrains.kotlin.idea.KotlinLanguage;
import org.jetbrains.kotlin.lexer.KtTokens;
import org.jetbrains.kotlin.psi.*;
import org.jetbrains.org.objectweb.asm.*;
import org.jetbrains.org.objectweb.asm.tree.*;
import org.jetbrains.org.objectweb.asm.tree.analysis.*;

public class KotlinFacts {
    public static void main(String[] args) throws IOException {
        var rest = List.of(args).subList(2, args.length);
        if (args[0].equals("sources")) sources(Path.of(args[1]), Path.of(args[2]), rest.subList(1, rest.size()));
        else classes(Path.of(args[1]), rest);
        System.exit(0); // The parser leaves threads running.
    }

    static void sources(Path root, Path copy, List<String> paths) throws IOException {
        var environment = KotlinCoreEnvironment.createForProduction(
                Disposer.newDisposable(), new CompilerConfiguration(), EnvironmentConfigFiles.JVM_CONFIG_FILES);
        var parser = PsiFileFactory.getInstance(environment.getProject());
        for (String path : paths) {
            String text = Files.readString(root.resolve(path)).replace("\r\n", "\n").replace("\uFEFF", "");
            var source = path.endsWith(".kt") ? new KotlinSource(path, text) : new JavaSource(path, text);
            source.read(parser);
            Files.createDirectories(copy.resolve(path).getParent());
            Files.writeString(copy.resolve(path), source.marked());
        }
    }

    record Edit(int start, int end, String text) {}

    abstract static class Source {
        static int definitions;
        final String path;
        final String text;
        final int[] lineEnds;
        final List<Edit> edits = new ArrayList<>();
        final Set<String> variables = new TreeSet<>();
        final Map<String, String> aliases = new TreeMap<>();

        Source(String path, String text) {
            this.path = path;
            this.text = text;
            lineEnds = IntStream.range(0, text.length()).filter(offset -> text.charAt(offset) == '\n').toArray();
        }

        abstract PsiClassOwner parse(PsiFileFactory parser);
        abstract void visit(PsiElement element);

        void read(PsiFileFactory parser) {
            var file = parse(parser);
            SyntaxTraverser.psiTraverser(file).forEach(this::visit);
            print("type", "file", "path", path, "package", file.getPackageName(), "variables", variables,
                    "aliases", aliases);
        }

        /** No edit adds or removes a line, so the bytecode's line numbers hold for the original. */
        String marked() {
            var result = new StringBuilder(text);
            edits.sort(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end).reversed());
            for (var edit : edits) result.replace(edit.start, edit.end, edit.text);
            return result.toString();
        }

        int line(int offset) {
            int index = Arrays.binarySearch(lineEnds, offset);
            return 1 + (index < 0 ? -index - 1 : index);
        }

        int firstLine(PsiElement element) { return line(start(element)); }
        int lastLine(PsiElement element) { return line(element.getTextRange().getEndOffset() - 1); }

        /** The parser counts the comments before a declaration as part of it. */
        static int start(PsiElement element) {
            var child = element.getFirstChild();
            while (child instanceof PsiComment || child instanceof PsiWhiteSpace) child = child.getNextSibling();
            return (child == null ? element : child).getTextRange().getStartOffset();
        }

        /** Each of `useSites` is a prefix such as "get:", which says what the annotation goes on. */
        void define(PsiElement element, PsiElement nameAt, String name, String kind, String form, String... useSites) {
            int number = definitions++;
            print("type", "def", "number", number, "kind", kind, "name", name, "path", path, "form", form,
                    "line", firstLine(nameAt), "start_line", firstLine(element), "end_line", lastLine(element));
            for (String useSite : useSites) {
                edits.add(new Edit(start(element), start(element), " @" + useSite + "lodemap.Def(" + number + ") "));
            }
        }

        /** The compiler gives the call's instruction a line between the start of `from` and the end of `to`. */
        void site(PsiElement nameAt, String name, String form, PsiElement from, PsiElement to) {
            print("type", "site", "path", path, "line", firstLine(nameAt), "name", name, "form", form,
                    "first_line", firstLine(from), "last_line", lastLine(to));
        }
    }

    static class KotlinSource extends Source {
        KotlinSource(String path, String text) {
            super(path, text);
            // With `-Xno-inline`, a `return` from a lambda is an error. The classes are only read, never run.
            edits.add(new Edit(0, 0, "@file:Suppress(\"NON_LOCAL_RETURN_IN_DISABLED_INLINE\") "));
        }

        @Override PsiClassOwner parse(PsiFileFactory parser) {
            return (KtFile) parser.createFileFromText("a.kt", KotlinLanguage.INSTANCE, text);
        }

        @Override void visit(PsiElement element) {
            if (PsiTreeUtil.getParentOfType(element, KtAnnotationEntry.class) != null) return;
            if (element instanceof KtNamedDeclaration named && named.getName() != null) declaration(named);
            else if (element instanceof KtCallExpression call) call(call);
            else if (element instanceof KtSuperTypeCallEntry call) superclassCall(call);
            else if (element instanceof KtConstructorDelegationCall call && !call.isImplicit()) {
                site(call, call.isCallToThis() ? "this" : "super", "free", call.getParent(), call);
            } else if (element instanceof KtBinaryExpression call && call.getOperationToken() == KtTokens.IDENTIFIER) {
                var infix = call.getOperationReference();
                site(infix, infix.getReferencedName(), "method", call, infix);
            } else if (element instanceof KtImportDirective directive && directive.getAliasName() != null) {
                aliases.put(directive.getAliasName(), directive.getImportedFqName().shortName().asString());
            }
        }

        void declaration(KtNamedDeclaration declaration) {
            String name = declaration.getName();
            if (declaration instanceof KtNamedFunction function) function(function);
            else if (declaration instanceof KtClassOrObject type && !(type instanceof KtEnumEntry)) {
                var nameAt = type.getNameIdentifier() == null ? type : type.getNameIdentifier(); // `companion object`
                define(type, nameAt, name, "class", "free", "");
            } else if (declaration instanceof KtSecondaryConstructor constructor) {
                define(constructor, constructor.getConstructorKeyword(), name, "constructor", "free");
            } else if (declaration instanceof KtTypeAlias alias) {
                if (alias.getTypeReference().getTypeElement() instanceof KtUserType type) {
                    aliases.put(name, type.getReferencedName());
                }
            } else if (declaration instanceof KtProperty property && !property.isLocal()) {
                property(property, property.isVar());
            } else if (declaration instanceof KtParameter parameter && parameter.hasValOrVar()) {
                property(parameter, parameter.isMutable());
            }
            if (declaration instanceof KtValVarKeywordOwner) variables.add(name);
        }

        void function(KtNamedFunction function) {
            boolean member = function.getParent() instanceof KtClassBody;
            String kind = !function.hasBody() ? "declaration" : member ? "method" : "function";
            String form = member || function.getReceiverTypeReference() != null ? "method" : "free";
            define(function, function.getNameIdentifier(), function.getName(), kind, form, "");
            if (function.hasModifier(KtTokens.TAILREC_KEYWORD)) { // It would turn the recursive calls into jumps.
                var range = function.getModifierList().getModifier(KtTokens.TAILREC_KEYWORD).getTextRange();
                edits.add(new Edit(range.getStartOffset(), range.getEndOffset(), ""));
            }
        }

        void property(KtNamedDeclaration property, boolean mutable) {
            var accessors = mutable ? new String[] {"get:", "set:"} : new String[] {"get:"};
            define(property, property.getNameIdentifier(), property.getName(), "property", "mention", accessors);
        }

        void call(KtCallExpression call) {
            if (call.getCalleeExpression() instanceof KtNameReferenceExpression callee) {
                boolean qualified = call.getParent() instanceof KtQualifiedExpression parent
                        && parent.getSelectorExpression() == call;
                site(callee, callee.getReferencedName(), qualified ? "method" : "free", callee, callee);
            } else site(call, "", "free", call, call);
        }

        void superclassCall(KtSuperTypeCallEntry call) {
            var owner = PsiTreeUtil.getParentOfType(call, KtClassOrObject.class);
            if (owner instanceof KtEnumEntry) return;
            var callee = call.getCalleeExpression().getConstructorReferenceExpression();
            site(callee, callee.getReferencedName(), owner.getName() == null ? "mention" : "free", owner, call);
        }
    }

    static class JavaSource extends Source {
        JavaSource(String path, String text) { super(path, text); }

        @Override PsiClassOwner parse(PsiFileFactory parser) {
            return (PsiJavaFile) parser.createFileFromText("a.java", JavaLanguage.INSTANCE, text);
        }

        @Override void visit(PsiElement element) {
            if (element instanceof PsiTypeParameter) return; // The parser takes it for a class.
            if (element instanceof PsiMethod method) method(method);
            else if (element instanceof PsiClass type && type.getName() != null) {
                define(type, type.getNameIdentifier(), type.getName(), "class", "free", "");
            } else if (element instanceof PsiMethodCallExpression call) {
                var callee = call.getMethodExpression();
                var name = callee.getReferenceNameElement();
                site(name, name.getText(), callee.isQualified() ? "method" : "free", name, name);
            } else if (element instanceof PsiNewExpression call && call.getArgumentList() != null) {
                var type = call.getClassOrAnonymousClassReference();
                // javac gives `new` no line of its own.
                var statement = PsiTreeUtil.getParentOfType(call, PsiStatement.class, PsiField.class);
                site(type.getReferenceNameElement(), type.getReferenceName(),
                        call.getAnonymousClass() == null ? "free" : "mention", statement, call);
            }
        }

        void method(PsiMethod method) {
            var name = method.getNameIdentifier();
            if (method.isConstructor()) define(method, name, method.getName(), "constructor", "free");
            else {
                String form = method.getModifierList().hasExplicitModifier("static") ? "free" : "method";
                define(method, name, method.getName(), method.getBody() == null ? "declaration" : "method", form, "");
            }
        }
    }

    static void classes(Path folder, List<String> jars) throws IOException {
        var seen = new HashSet<String>();
        var supertypes = new ArrayDeque<String>();
        try (var files = Files.walk(folder)) {
            for (var file : files.filter(path -> path.toString().endsWith(".class")).sorted().toList()) {
                var type = printClass(Files.readAllBytes(file), false);
                seen.add(type.name);
                supertypes.addAll(supertypes(type));
            }
        }
        // A library's class may declare a method that would otherwise be found in an interface of the corpus.
        var urls = new ArrayList<URL>();
        for (String jar : jars) urls.add(Path.of(jar).toUri().toURL());
        try (var libraries = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            for (String name; (name = supertypes.poll()) != null; ) {
                if (!seen.add(name)) continue;
                try (var stream = libraries.getResourceAsStream(name + ".class")) {
                    if (stream != null) supertypes.addAll(supertypes(printClass(stream.readAllBytes(), true)));
                }
            }
        }
    }

    static List<String> supertypes(ClassNode type) {
        return Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream()).toList();
    }

    static ClassNode printClass(byte[] bytes, boolean library) {
        var type = new ClassNode();
        new ClassReader(bytes).accept(type, library ? ClassReader.SKIP_CODE : 0);
        var methods = type.methods.stream().map(method -> object("name", method.name, "descriptor", method.desc,
                "synthetic", (method.access & (Opcodes.ACC_SYNTHETIC | Opcodes.ACC_BRIDGE)) != 0,
                "def", mark(method.visibleAnnotations), "calls", calls(method))).toList();
        print("name", type.name, "library", library, "superclass", type.superName, "interfaces", type.interfaces,
                "interface", (type.access & Opcodes.ACC_INTERFACE) != 0, "def", mark(type.visibleAnnotations),
                "source", type.sourceFile, "smap", type.sourceDebug, "methods", methods);
        return type;
    }

    static Object mark(List<AnnotationNode> annotations) {
        return Stream.ofNullable(annotations).flatMap(List::stream).filter(each -> each.desc.equals("Llodemap/Def;"))
                .map(each -> each.values.get(1)).findFirst().orElse(null);
    }

    static List<Map<String, Object>> calls(MethodNode method) {
        var calls = new ArrayList<Map<String, Object>>();
        int line = 0;
        int unconstructed = 0;
        for (var instruction : method.instructions) {
            if (instruction instanceof LineNumberNode number) line = number.line;
            else if (instruction.getOpcode() == Opcodes.NEW) unconstructed++;
            else if (instruction instanceof MethodInsnNode call) {
                String kind = !call.name.equals("<init>") ? "invoke" : unconstructed > 0 ? "new" : "delegate";
                if (kind.equals("new")) unconstructed--;
                var row = call(kind, line, call.owner, call.name, call.desc);
                if (call.name.endsWith("$default")) row.put("receiver_types", new Operands(method).firstOf(call));
                calls.add(row);
            } else if (instruction instanceof InvokeDynamicInsnNode closure && isLambda(closure)) {
                var body = (Handle) closure.bsmArgs[1];
                calls.add(call("reference", line, body.getOwner(), body.getName(), body.getDesc()));
                calls.add(call("lambda", line, Type.getReturnType(closure.desc).getInternalName(), "", ""));
            } else if (instruction instanceof LabelNode label) calls.addAll(inlinedCalls(method, label));
        }
        return calls;
    }

    static boolean isLambda(InvokeDynamicInsnNode instruction) {
        return instruction.bsm.getOwner().equals("java/lang/invoke/LambdaMetafactory");
    }

    static Map<String, Object> call(String kind, int line, String owner, String name, String descriptor) {
        return object("kind", kind, "line", line, "owner", owner, "name", name, "descriptor", descriptor);
    }

    /** For debuggers, a variable `$i$f$NAME` is in scope throughout the inlined body of NAME. */
    static List<Map<String, Object>> inlinedCalls(MethodNode method, LabelNode label) {
        return Stream.ofNullable(method.localVariables).flatMap(List::stream)
                .filter(variable -> variable.start == label && variable.name.startsWith("$i$f$"))
                .map(variable -> object("kind", "inline", "name", variable.name.substring("$i$f$".length()),
                        "body_line", lines(label, AbstractInsnNode::getNext).findFirst().orElse(0),
                        "earlier_lines", lines(label, AbstractInsnNode::getPrevious).toList()))
                .toList();
    }

    static Stream<Integer> lines(AbstractInsnNode from, UnaryOperator<AbstractInsnNode> step) {
        return Stream.iterate(from, Objects::nonNull, step).filter(LineNumberNode.class::isInstance)
                .map(node -> ((LineNumberNode) node).line);
    }

    /** Traces a value on the stack back to the variable, field or call that it came from. */
    static class Operands {
        final MethodNode method;
        final Frame<SourceValue>[] frames;

        Operands(MethodNode method) {
            this.method = method;
            try {
                frames = new Analyzer<>(new SourceInterpreter()).analyze("Owner", method);
            } catch (AnalyzerException error) {
                throw new IllegalStateException(method.name, error);
            }
        }

        /** The declared type of a call's first argument and each type that it is cast to, or none if it is lost. */
        List<String> firstOf(MethodInsnNode call) {
            return operand(call, Type.getArgumentTypes(call.desc).length);
        }

        List<String> operand(AbstractInsnNode instruction, int depth) {
            var frame = frames[index(instruction)];
            return frame == null ? List.of() : types(frame.getStack(frame.getStackSize() - depth));
        }

        List<String> types(SourceValue value) {
            // `?.` and `lateinit` add a branch that gives null.
            var sources = value.insns.stream().filter(each -> each.getOpcode() != Opcodes.ACONST_NULL).toList();
            if (sources.size() != 1) return List.of();
            var source = sources.get(0);
            if (source instanceof FieldInsnNode field) return List.of(Type.getType(field.desc).getInternalName());
            if (source instanceof MethodInsnNode call) return List.of(Type.getReturnType(call.desc).getInternalName());
            return switch (source.getOpcode()) {
                case Opcodes.NEW -> List.of(((TypeInsnNode) source).desc);
                case Opcodes.CHECKCAST -> cast((TypeInsnNode) source);
                case Opcodes.DUP, Opcodes.ASTORE -> operand(source, 1);
                case Opcodes.ALOAD -> variable((VarInsnNode) source);
                default -> List.of();
            };
        }

        /** A cast may widen as well as narrow, so it says nothing alone. */
        List<String> cast(TypeInsnNode cast) {
            var before = operand(cast, 1);
            return before.isEmpty() ? before : Stream.concat(before.stream(), Stream.of(cast.desc)).toList();
        }

        /** A temporary has no declaration, so it has the type of what was stored in it. */
        List<String> variable(VarInsnNode load) {
            return method.localVariables.stream()
                    .filter(each -> each.index == load.var)
                    .filter(each -> index(each.start) <= index(load) && index(load) < index(each.end))
                    .findFirst().map(each -> List.of(Type.getType(each.desc).getInternalName()))
                    .orElseGet(() -> types(frames[index(load)].getLocal(load.var)));
        }

        int index(AbstractInsnNode instruction) { return method.instructions.indexOf(instruction); }
    }

    static Map<String, Object> object(Object... keysAndValues) {
        var object = new LinkedHashMap<String, Object>();
        for (int i = 0; i < keysAndValues.length; i += 2) object.put((String) keysAndValues[i], keysAndValues[i + 1]);
        return object;
    }

    static void print(Object... keysAndValues) {
        System.out.println(json(object(keysAndValues)));
    }

    static String json(Object value) {
        if (value instanceof Map<?, ?> object) {
            return object.entrySet().stream().map(entry -> json(entry.getKey()) + ":" + json(entry.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof Collection<?> array) {
            return array.stream().map(KotlinFacts::json).collect(Collectors.joining(",", "[", "]"));
        }
        if (!(value instanceof String text)) return String.valueOf(value);
        var quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') quoted.append(String.format("\\u%04x", (int) c));
            else quoted.append(c);
        }
        return quoted.append('"').toString();
    }
}
