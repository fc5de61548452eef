package main

import (
	"fmt"
	"go/token"
	"go/types"
	"strings"
)

// describer turns one package into promises. A compatible change only adds lines.
type describer struct {
	files  *token.FileSet
	module string
	pkg    *types.Package
	lines  []string
}

func (d *describer) describe() []string {
	for _, name := range d.pkg.Scope().Names() {
		if !token.IsExported(name) {
			continue
		}
		switch o := d.pkg.Scope().Lookup(name).(type) {
		case *types.Const:
			d.add(name, "const %s = %s", d.spell(o.Type()), o.Val().ExactString())
		case *types.Var:
			d.add(name, "var %s", d.spell(o.Type()))
		case *types.Func:
			d.add(name, "%s", d.spell(o.Type()))
		case *types.TypeName:
			d.describeType(o)
		}
	}
	return d.lines
}

func (d *describer) add(name, format string, args ...any) {
	d.lines = append(d.lines, d.path(d.pkg)+"."+name+" "+fmt.Sprintf(format, args...))
}

func (d *describer) describeType(o *types.TypeName) {
	name, t := o.Name(), types.Unalias(o.Type())
	named, isNamed := t.(*types.Named)
	// An alias of an internal type is the only place where that type's members are promised.
	if o.IsAlias() && (!isNamed || named.Obj().Pkg() == nil || !isInternal(named.Obj().Pkg().Path())) {
		d.add(name, "= %s", d.spell(t))
		return
	}
	// Generated code follows from the protos, which buf compares, and gains methods with each RPC.
	generated := strings.HasSuffix(d.files.Position(o.Pos()).Filename, ".pb.go")
	head := "type" + d.parameters(named.TypeParams())
	switch u := t.Underlying().(type) {
	case *types.Struct:
		d.add(name, "%s struct", head)
		for f := range u.Fields() {
			if f.Exported() {
				d.add(name+"."+f.Name(), "field %s", d.spell(f.Type()))
			}
			if f.Exported() && f.Embedded() {
				d.add(name+"."+f.Name(), "is embedded")
			}
		}
		if !generated && types.Comparable(t) {
			d.add(name, "is comparable")
		}
	case *types.Interface:
		if !u.IsMethodSet() {
			d.add(name, "%s %s", head, d.spell(u))
			return
		}
		d.add(name, "%s interface", head)
		var methods []string
		sealed := generated
		for m := range u.Methods() {
			methods, sealed = append(methods, m.Name()), sealed || !m.Exported()
		}
		if !sealed {
			d.add(name, "needs only {%s}", strings.Join(methods, ", "))
		}
	default:
		d.add(name, "%s %s", head, d.spell(u))
	}
	if !generated || types.IsInterface(t) {
		d.describeMethods(name, "method", t)
		d.describeMethods(name, "pointer method", types.NewPointer(t))
	}
}

func (d *describer) describeMethods(name, kind string, receiver types.Type) {
	for m := range types.NewMethodSet(receiver).Methods() {
		if m.Obj().Exported() {
			d.add(name+"."+m.Obj().Name(), "%s %s", kind, d.spell(m.Type()))
		}
	}
}

// spell writes a type without the names of its parameters, which no caller depends on.
func (d *describer) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Pointer:
		return "*" + d.spell(t.Elem())
	case *types.Slice:
		return "[]" + d.spell(t.Elem())
	case *types.Map:
		return "map[" + d.spell(t.Key()) + "]" + d.spell(t.Elem())
	case *types.Signature:
		text := "func" + d.parameters(t.TypeParams()) + d.tuple(t.Params(), t.Variadic())
		if t.Results().Len() > 0 {
			text += " " + d.tuple(t.Results(), false)
		}
		return text
	}
	return strings.ReplaceAll(types.TypeString(t, d.path), "interface{}", "any")
}

func (d *describer) tuple(t *types.Tuple, variadic bool) string {
	var parts []string
	for v := range t.Variables() {
		parts = append(parts, d.spell(v.Type()))
	}
	if last := len(parts) - 1; variadic {
		parts[last] = "..." + strings.TrimPrefix(parts[last], "[]")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (d *describer) parameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var parts []string
	for p := range list.TypeParams() {
		parts = append(parts, p.Obj().Name()+" "+d.spell(p.Constraint()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (d *describer) path(p *types.Package) string { return strings.TrimPrefix(p.Path(), d.module+"/") }
