// Prints the routes of the Spring controllers in DIR: `java -cp SPRING_JARS SpringRoutes.java DIR`.
// An application's libraries may be out of reach, so this compiles a skeleton of each class, with only Spring's
// annotations and the string constants, and has Spring's own RequestMappingHandlerMapping read those.
import com.sun.source.tree.*;
import com.sun.source.util.JavacTask;
import java.net.*;
import java.nio.file.*;
import java.util.*;
import java.util.stream.*;
import javax.lang.model.element.Modifier;
import javax.tools.ToolProvider;
import org.springframework.context.support.StaticApplicationContext;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerMapping;

public class SpringRoutes {
    static final String KEPT_ANNOTATIONS = "(Rest)?Controller|(Request|Get|Post|Put|Patch|Delete)Mapping";
    static final String IMPORTS = """
        import org.springframework.http.MediaType;
        import org.springframework.stereotype.Controller;
        import org.springframework.web.bind.annotation.*;
        import static org.springframework.web.bind.annotation.RequestMethod.*;
        """;

    public static void main(String[] args) throws Exception {
        var root = Path.of(args[0]).toRealPath();
        var compiler = ToolProvider.getSystemJavaCompiler();
        var sources = Files.walk(root).filter(path -> path.toString().matches(".*/src/main/.*\\.java")).sorted().toList();
        var files = compiler.getStandardFileManager(null, null, null).getJavaFileObjectsFromPaths(sources);
        var scratch = Files.createTempDirectory("skeletons");
        var arguments = new ArrayList<>(List.of("-proc:none", "-d", scratch.toString()));
        var ids = new LinkedHashMap<String, String>();
        for (var unit : ((JavacTask) compiler.getTask(null, null, null, null, null, files)).parse()) {
            for (var declaration : unit.getTypeDecls()) {
                if (!(declaration instanceof ClassTree type) || annotations(type.getModifiers()).isEmpty()) continue;
                var name = "Skeleton" + ids.size();
                var id = root.relativize(Path.of(unit.getSourceFile().toUri())) + "::" + type.getSimpleName();
                if (type.getExtendsClause() != null || !type.getImplementsClause().isEmpty()) {
                    System.err.println("inherited mappings are left out: " + id);
                }
                ids.put(name, id);
                arguments.add(Files.writeString(scratch.resolve(name + ".java"), skeleton(type, name)).toString());
            }
        }
        if (compiler.run(null, null, null, arguments.toArray(String[]::new)) != 0) System.exit(1);
        try (var loader = new URLClassLoader(new URL[] {scratch.toUri().toURL()})) {
            for (var entry : ids.entrySet()) print(loader.loadClass(entry.getKey()), entry.getValue());
        }
    }

    static String annotations(ModifiersTree modifiers) {
        return modifiers.getAnnotations().stream()
            .filter(annotation -> annotation.getAnnotationType().toString().matches(KEPT_ANNOTATIONS))
            .map(annotation -> annotation + "\n")
            .collect(Collectors.joining());
    }

    static String skeleton(ClassTree type, String name) {
        var text = new StringBuilder(IMPORTS + annotations(type.getModifiers()) + "public class " + name + " {\n");
        for (var member : type.getMembers()) {
            if (member instanceof MethodTree method && !annotations(method.getModifiers()).isEmpty()) {
                // The suffix keeps overloads apart, now that they have no parameters.
                var unique = method.getName() + "$" + text.length();
                text.append(annotations(method.getModifiers()) + "public void " + unique + "() {}\n");
            } else if (member instanceof VariableTree field && isStringConstant(field)) {
                text.append("static final String " + field.getName() + " = " + field.getInitializer() + ";\n");
            }
        }
        return text + "}\n";
    }

    static boolean isStringConstant(VariableTree field) {
        var isString = field.getType().toString().equals("String") && field.getInitializer() != null;
        return isString && field.getModifiers().getFlags().contains(Modifier.FINAL);
    }

    /** Each controller has a context of its own, as one repository may hold several services with the same paths. */
    static void print(Class<?> controller, String id) {
        var context = new StaticApplicationContext();
        context.registerSingleton("controller", controller);
        var mapping = new RequestMappingHandlerMapping();
        mapping.setApplicationContext(context);
        mapping.afterPropertiesSet();
        mapping.getHandlerMethods().forEach((route, handler) -> {
            var methods = route.getMethodsCondition().getMethods().stream().map(method -> '"' + method.name() + '"').toList();
            var name = handler.getMethod().getName().replaceAll("\\$\\d+$", "");
            for (var pattern : route.getPatternsCondition().getPatterns()) {
                for (var method : methods.isEmpty() ? List.of("null") : methods) {
                    var plain = pattern.replaceAll("\\{(\\w+):[^/]*\\}", "{$1}").replace("**", "{*rest}");
                    System.out.printf("{\"method\": %s, \"pattern\": \"%s\", \"handler\": \"%s.%s\"}%n", method, plain, id, name);
                }
            }
        });
    }
}
