(class_declaration declaration_kind: "struct" name: (_) @name) @definition.struct
(class_declaration declaration_kind: "enum" name: (_) @name) @definition.enum
(class_declaration name: (_) @name) @definition.class
(protocol_declaration name: (_) @name) @definition.interface
(typealias_declaration name: (type_identifier) @name) @definition.type
(associatedtype_declaration name: (type_identifier) @name) @definition.type
(enum_entry name: (simple_identifier) @name) @definition.variant
; The grammar also calls the type of the result a name. The reader takes the first.
(function_declaration name: _ @name) @definition.function
(protocol_function_declaration name: _ @name) @definition.function
(init_declaration "init" @name) @definition.function
(deinit_declaration "deinit" @name) @definition.function
(subscript_declaration "subscript" @name) @definition.function
(property_declaration name: (pattern bound_identifier: (_) @name)) @definition.constant
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @definition.field

(import_declaration (identifier . (simple_identifier) @name)) @import.package
(inheritance_specifier inherits_from: (user_type) @name) @base

(parameter name: (simple_identifier) @name) @local
(lambda_parameter name: (simple_identifier) @name) @local
(type_parameter . (type_identifier) @name) @local
(value_argument_label (simple_identifier) @name) @foreign

; The reader finds the callee of any other call, which the grammar may take for the end of a longer expression.
(constructor_expression constructed_type: (user_type) @name) @call.new
(type_identifier) @name @use.type
(simple_identifier) @name @use
