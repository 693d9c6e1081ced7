package policy

import (
	"maps"
	"slices"
	"strings"
)

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// options are a command's arguments, sorted.
type options struct {
	flags    map[string][]string // each with its values
	operands []string
}

// parse sorts arguments. valued lists the flags that take a value. With inOrder, the first operand ends the flags.
func parse(args []string, valued string, inOrder bool) options {
	o, takes := options{flags: map[string][]string{}}, strings.Fields(valued)
	for i := 0; i < len(args); i++ {
		arg := args[i]
		add := func(flag, value string, given bool) {
			if !given && slices.Contains(takes, flag) && i+1 < len(args) {
				i++
				value = args[i]
			}
			o.flags[flag] = append(o.flags[flag], value)
		}
		switch {
		case arg == "--":
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case !isFlag(arg) && inOrder:
			o.operands = args[i:]
			return o
		case !isFlag(arg):
			o.operands = append(o.operands, arg)
		case arg[1] == '-':
			add(strings.Cut(arg, "="))
		default:
			for j := 1; j < len(arg); j++ {
				flag := "-" + arg[j:j+1]
				if slices.Contains(takes, flag) {
					add(flag, arg[j+1:], j+1 < len(arg))
					break
				}
				add(flag, "", true)
			}
		}
	}
	return o
}

// values returns what was given for any of the flags, whose long forms may be abbreviated.
func (o options) values(flags string) []string {
	var all []string
	for _, given := range slices.Sorted(maps.Keys(o.flags)) {
		for flag := range strings.FieldsSeq(flags) {
			if given == flag || len(given) > 3 && strings.HasPrefix(flag, given) {
				all = append(all, o.flags[given]...)
				break
			}
		}
	}
	return all
}

func (o options) has(flags string) bool { return len(o.values(flags)) > 0 }

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func rest(words []string) []string { return words[min(1, len(words)):] }

func each(names []string, rule func(string)) {
	for _, name := range names {
		rule(name)
	}
}
