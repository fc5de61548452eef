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
			d.add(name, "const %s = %s", d.format(o.Type()), o.Val().ExactString())
		case *types.Var:
			d.add(name, "var %s", d.format(o.Type()))
		case *types.Func:
			d.add(name, "%s", d.format(o.Type()))
		case *types.TypeName:
			d.describeType(o)
		}
	}
	return d.lines
}

func (d *describer) add(name, pattern string, args ...any) {
	d.lines = append(d.lines, d.path(d.pkg)+"."+name+" "+fmt.Sprintf(pattern, args...))
}

func (d *describer) describeType(o *types.TypeName) {
	name := o.Name()
	t := types.Unalias(o.Type())
	named, isNamed := t.(*types.Named)
	// An alias of an internal type is the only place where that type's members are promised.
	if o.IsAlias() && (!isNamed || named.Obj().Pkg() == nil || !isInternal(named.Obj().Pkg().Path())) {
		d.add(name, "= %s", d.format(t))
		return
	}
	// Generated code gains methods with each RPC. It comes from the protos, and buf compares those.
	generated := strings.HasSuffix(d.files.Position(o.Pos()).Filename, ".pb.go")
	head := "type" + d.typeParameters(named.TypeParams())
	switch u := t.Underlying().(type) {
	case *types.Struct:
		d.add(name, "%s struct", head)
		d.describeFields(name, u)
		if !generated && types.Comparable(t) {
			d.add(name, "is comparable")
		}
	case *types.Interface:
		if !u.IsMethodSet() {
			d.add(name, "%s %s", head, d.format(u))
			return
		}
		d.add(name, "%s interface", head)
		if !generated {
			d.describeRequiredMethods(name, u)
		}
	default:
		d.add(name, "%s %s", head, d.format(u))
	}
	if !generated || types.IsInterface(t) {
		d.describeMethods(name, "method", t)
		d.describeMethods(name, "pointer method", types.NewPointer(t))
	}
}

func (d *describer) describeFields(name string, t *types.Struct) {
	for f := range t.Fields() {
		if !f.Exported() {
			continue
		}
		d.add(name+"."+f.Name(), "field %s", d.format(f.Type()))
		if f.Embedded() {
			d.add(name+"."+f.Name(), "is embedded")
		}
	}
}

// describeRequiredMethods promises that an interface gains no method, which would break its implementations.
func (d *describer) describeRequiredMethods(name string, t *types.Interface) {
	var methods []string
	for m := range t.Methods() {
		if !m.Exported() {
			return // no other package can implement it
		}
		methods = append(methods, m.Name())
	}
	d.add(name, "needs only {%s}", strings.Join(methods, ", "))
}

func (d *describer) describeMethods(name, kind string, receiver types.Type) {
	for m := range types.NewMethodSet(receiver).Methods() {
		if m.Obj().Exported() {
			d.add(name+"."+m.Obj().Name(), "%s %s", kind, d.format(m.Type()))
		}
	}
}

// format writes a type without the names of its parameters, which no caller depends on.
func (d *describer) format(t types.Type) string {
	switch t := t.(type) {
	case *types.Pointer:
		return "*" + d.format(t.Elem())
	case *types.Slice:
		return "[]" + d.format(t.Elem())
	case *types.Map:
		return "map[" + d.format(t.Key()) + "]" + d.format(t.Elem())
	case *types.Signature:
		text := "func" + d.typeParameters(t.TypeParams()) + d.tuple(t.Params(), t.Variadic())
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
		parts = append(parts, d.format(v.Type()))
	}
	if last := len(parts) - 1; variadic {
		parts[last] = "..." + strings.TrimPrefix(parts[last], "[]")
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (d *describer) typeParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	var parts []string
	for p := range list.TypeParams() {
		parts = append(parts, p.Obj().Name()+" "+d.format(p.Constraint()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (d *describer) path(p *types.Package) string { return strings.TrimPrefix(p.Path(), d.module+"/") }
