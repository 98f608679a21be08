// Package routes prints the table of a gin, echo, chi or net/http router. Copy it into the application, and call
// Print where that would start to serve. It uses reflection, so that it needs none of those libraries.
package routes

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strings"
)

var (
	parameter = regexp.MustCompile(`/:(\w+)`)
	rest      = regexp.MustCompile(`\*(\w*)$|\{(\w+)\.\.\.\}$`)
	closure   = regexp.MustCompile(`(\.func\d+|\.\d+)+$|-fm$`)
)

type printer struct{ module string }

// Print runs in the root of the module with the given path. Build with -gcflags='MODULE/...=-l', as inlining
// renames closures.
func Print(router any, module string) {
	out := printer{module}
	value := reflect.ValueOf(router)
	switch value.Type().String() {
	case "*http.ServeMux":
		out.serveMux(value.Elem().FieldByName("tree"))
	case "*chi.Mux":
		out.chi(value, "")
	case "*gin.Engine":
		out.list(value, "Handler")
	case "*echo.Echo":
		out.list(value, "Name")
	default:
		panic("not a known router: " + value.Type().String())
	}
}

func (out printer) list(router reflect.Value, handlerField string) {
	routes := router.MethodByName("Routes").Call(nil)[0]
	for i := 0; i < routes.Len(); i++ {
		field := reflect.Indirect(routes.Index(i)).FieldByName
		out.print(field("Method").String(), field("Path").String(), field(handlerField).String(), false)
	}
}

func (out printer) chi(router reflect.Value, prefix string) {
	routes := router.MethodByName("Routes").Call(nil)[0]
	for i := 0; i < routes.Len(); i++ {
		field := routes.Index(i).FieldByName
		pattern := prefix + field("Pattern").String()
		if !field("SubRoutes").IsNil() {
			out.chi(field("SubRoutes"), strings.TrimSuffix(pattern, "/*"))
			continue
		}
		handlers := field("Handlers").Interface().(map[string]http.Handler)
		for method, handler := range handlers {
			if handlers["*"] == nil || method == "*" {
				isMountPoint := prefix != "" && pattern == prefix+"/"
				out.print(strings.Trim(method, "*"), pattern, nameOf(reflect.ValueOf(handler)), isMountPoint)
			}
		}
	}
}

// serveMux walks the private tree of Go 1.22 and later. It cannot see a mux behind middleware or StripPrefix.
func (out printer) serveMux(node reflect.Value) {
	if node = reflect.Indirect(node); !node.IsValid() {
		return
	}
	if handler := node.FieldByName("handler").Elem(); handler.IsValid() {
		if handler.Type().String() == "*http.ServeMux" {
			out.serveMux(handler.Elem().FieldByName("tree"))
		} else {
			pattern := node.FieldByName("pattern").Elem()
			text := pattern.FieldByName("str").String()
			text = strings.TrimSuffix(text[strings.Index(text, "/"):], "{$}")
			out.print(pattern.FieldByName("method").String(), text, nameOf(handler), false)
		}
	}
	children := node.FieldByName("children")
	for few, i := children.FieldByName("s"), 0; i < few.Len(); i++ {
		out.serveMux(few.Index(i).FieldByName("value"))
	}
	for many := children.FieldByName("m").MapRange(); many.Next(); {
		out.serveMux(many.Value())
	}
	out.serveMux(node.FieldByName("emptyChild"))
	out.serveMux(node.FieldByName("multiChild"))
}

func nameOf(handler reflect.Value) string {
	if handler.Kind() == reflect.Func {
		return runtime.FuncForPC(handler.Pointer()).Name()
	}
	handler = reflect.Indirect(handler)
	if handler.Type().String() == "chi.ChainHandler" {
		return nameOf(handler.FieldByName("Endpoint").Elem())
	}
	return handler.Type().PkgPath() + "." + handler.Type().Name() + ".ServeHTTP"
}

// symbol turns the runtime's name into an id. A closure counts as the function around it.
func (out printer) symbol(runtimeName string) string {
	if strings.HasPrefix(runtimeName, "main.") {
		runtimeName = out.module + strings.TrimPrefix(runtimeName, "main")
	}
	if !strings.HasPrefix(runtimeName, out.module) {
		return ""
	}
	folder, name, _ := strings.Cut(strings.TrimPrefix(runtimeName, out.module), ".")
	name = strings.NewReplacer("(*", "", ")", "").Replace(closure.ReplaceAllString(name, ""))
	files, _ := filepath.Glob(path.Join(".", folder, "*.go"))
	for _, file := range files {
		tree, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
		if err != nil {
			panic(err)
		}
		for _, declaration := range tree.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok && qualifiedName(function) == name {
				return file + "::" + name
			}
		}
	}
	panic("no declaration of " + runtimeName)
}

func qualifiedName(function *ast.FuncDecl) string {
	if function.Recv == nil {
		return function.Name.Name
	}
	return strings.TrimPrefix(types.ExprString(function.Recv.List[0].Type), "*") + "." + function.Name.Name
}

func (out printer) print(method, pattern, runtimeName string, isSlashOptional bool) {
	handler := out.symbol(runtimeName)
	if handler == "" {
		return
	}
	pattern = rest.ReplaceAllString(parameter.ReplaceAllString(pattern, "/{$1}"), "{*$1$2}")
	row := map[string]any{"method": nil, "pattern": pattern, "handler": handler, "is_slash_optional": isSlashOptional}
	if method != "" {
		row["method"] = method
	}
	if err := json.NewEncoder(os.Stdout).Encode(row); err != nil {
		panic(err)
	}
}
