package policy

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// wrapper is a program that runs the rest of its arguments.
type wrapper struct {
	plain, valued string // all the flags that it is trusted with
	skip          int    // operands before the command
}

var wrappers = map[string]wrapper{
	"env":        {plain: "-i --ignore-environment", valued: "-u --unset -C --chdir -S --split-string"},
	"cross-env":  {},
	"nohup":      {},
	"setsid":     {plain: "-f -w"},
	"builtin":    {},
	"busybox":    {},
	"noglob":     {},
	"call":       {},
	"command":    {plain: "-p -v -V"},
	"exec":       {plain: "-c -l", valued: "-a"},
	"time":       {plain: "-p -v -l", valued: "-f"},
	"nice":       {plain: "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9", valued: "-n --adjustment"},
	"ionice":     {valued: "-c -n"},
	"stdbuf":     {valued: "-i -o -e"},
	"caffeinate": {plain: "-i -d -s"},
	"timeout":    {plain: "--foreground --preserve-status -v", valued: "-s -k --signal --kill-after", skip: 1},
	"gtimeout":   {valued: "-s -k", skip: 1},
	"xvfb-run":   {plain: "-a --auto-servernum", valued: "-s --server-args"},
	"valgrind":   {plain: "-q -s -v --leak-check --track-origins --show-leak-kinds --error-exitcode --tool"},
	"watch":      {plain: "-d -t -g -e", valued: "-n --interval"},
	"xargs":      {plain: "-0 -r -t -x --null --no-run-if-empty", valued: "-I -n -P -L -d -s --max-args --max-procs"},
}

// launcher is a package manager that may run a command in the project's environment.
var launcher = pattern(`uv|uvx|poetry|pipenv|pdm|hatch|rye|bundle|npx|bunx|pnpx|pnpm|yarn|npm|bun`)

func (s *shell) unwrap(c call, w wrapper) stream {
	o := parse(c.args, w.valued, true)
	for _, flag := range slices.Sorted(maps.Keys(o.flags)) {
		if !slices.Contains(strings.Fields(w.plain+" "+w.valued), flag) {
			s.ask("%s %s is not known to be safe", c.name, flag)
		}
	}
	if slices.ContainsFunc(c.args[:len(c.args)-len(o.operands)], isUnknown) {
		s.ask("an argument is only known once it runs")
	}
	words := o.operands[min(w.skip, len(o.operands)):]
	switch c.name {
	case "command", "builtin":
		if o.has("-v -V") {
			return stream{text: unknown}
		}
		return s.run(words, c.in)
	case "env", "cross-env":
		return s.apart(func() stream { return s.env(c, o) })
	case "watch":
		return s.apart(func() stream { return s.script(strings.Join(words, " "), c.in) })
	case "xargs":
		return s.apart(func() stream { return s.xargs(c, o) })
	}
	return s.apart(func() stream { return s.run(words, c.in) })
}

func (s *shell) env(c call, o options) stream {
	each(o.values("-C --chdir"), func(dir string) { s.moveTo(dir) })
	words := o.operands
	if split := o.values("-S --split-string"); len(split) > 0 {
		s.ask("env splits a command by rules of its own")
		return s.script(strings.Join(append(split, words...), " "), c.in)
	}
	for ; strings.Contains(first(words), "="); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		if s.assign(name, value); isUnknown(name) {
			s.ask("an argument is only known once it runs")
		}
	}
	if len(words) == 0 {
		s.ask("it prints the environment, which may hold secrets")
	}
	return s.run(words, c.in)
}

func (s *shell) xargs(c call, o options) stream {
	items := strings.Fields(c.in.text)
	if len(items) == 0 || o.has("-d") && first(o.values("-d")) != `\n` || strings.ContainsAny(c.in.text, `\'"`) {
		items = append(items, unknown)
	}
	slot := first(o.values("-I"))
	if slot == "" {
		if len(o.operands) == 0 {
			return c.in
		}
		return s.run(slices.Concat(o.operands, items), stream{})
	}
	if lines := strings.Split(strings.TrimSpace(c.in.text), "\n"); len(lines) != len(items) {
		items = append(items, lines...)
	}
	return s.runForEach(o.operands, slot, items)
}

func (s *shell) runForEach(words []string, slot string, items []string) (out stream) {
	for _, item := range items {
		filled := slices.Clone(words)
		for i := range filled {
			if filled[i] = unknown; len(item)*strings.Count(words[i], slot) < maxBytes {
				filled[i] = strings.ReplaceAll(words[i], slot, item)
			}
		}
		out = out.plus(s.apart(func() stream { return s.run(filled, stream{}) }))
	}
	return out
}

func (s *shell) find(c call) *stream {
	args := c.args
	for slices.Contains([]string{"-L", "-H", "-P", "-E"}, first(args)) {
		args = args[1:]
	}
	follows := slices.Contains(c.args, "-L") || slices.Contains(c.args, "-follow")
	var roots []string
	for ; len(args) > 0 && !isFlag(args[0]) && args[0] != "(" && args[0] != "!"; args = args[1:] {
		roots = append(roots, args[0])
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var found []string
	for _, root := range roots {
		for _, name := range foundNames(args) {
			found = append(found, root+"/"+somewhere+"/"+name)
			if !s.inside(s.locate(s.dirs[0], root, true)) && s.isSecret(name) {
				s.deny("it searches %s for secrets", root)
			}
		}
	}
	if follows {
		found = append(found, unknown)
	}
	out := stream{text: strings.Join(found, "\n") + "\n"}
	if slices.ContainsFunc(c.args, isUnknown) {
		s.ask("an argument is only known once it runs")
	}
	for i := 0; i < len(args); i++ {
		switch args[i] {
		case "-delete":
			each(found, s.remove)
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			s.write(first(args[i+1:]))
		case "-printf", "-ls":
			out.text = unknown
		case "-files0-from":
			s.ask("where it searches is only known once it runs")
		case "-exec", "-execdir", "-ok", "-okdir":
			start := i + 1
			for i < len(args) && args[i] != ";" && (args[i] != "+" || args[i-1] != "{}") {
				i++
			}
			out = s.runForEach(args[start:i], "{}", found).plus(stream{text: unknown}.unless(!slices.Contains(args, "-print")))
		}
	}
	return &out
}

func (a stream) unless(condition bool) stream {
	if condition {
		return stream{}
	}
	return a
}

// foundNames returns patterns that cover the names which a find expression selects.
func foundNames(args []string) []string {
	var names []string
	narrowed, negated := false, false
	for i, arg := range args {
		switch arg {
		case "!", "-not":
			negated = negated || first(args[i+1:]) == "("
		case ")":
			negated = false
		case "-name", "-iname", "-path", "-ipath", "-empty":
			if negated || i > 0 && (args[i-1] == "!" || args[i-1] == "-not") {
				continue
			}
			if narrowed = true; arg == "-empty" {
				names = append(names, "empty")
			} else if first(args[min(i+2, len(args)):]) != "-prune" || !slices.Contains(args, "-o") {
				glob := first(args[i+1:])
				names = append(names, strings.TrimLeft(path.Clean("/"+glob), "/"))
				if strings.Trim(glob, "*?.") != "" && matches(strings.ToLower(glob), ".git") {
					names = append(names, ".git") // find's * also matches a leading dot
				}
			}
		case "-o", "-or", ",", "-delete", "-exec", "-execdir", "-print":
			if !narrowed {
				names = append(names, "*")
			}
			narrowed = arg != "-o" && arg != "-or" && arg != ","
		}
	}
	if !narrowed || len(names) == 0 {
		names = append(names, "*")
	}
	return names
}
