package policy

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

func (s *shell) listFiles(c call) *stream {
	o := parse(c.args, "", false)
	for _, name := range o.operands {
		if full := s.locate(s.dirs[0], name, true); !s.inside(full) && s.isSecret(full) || strings.HasPrefix(strings.ToLower(name), "env:") {
			s.ask("it looks into %s, which holds secrets", name)
		}
	}
	if c.name == "ls" && len(o.flags) == 0 && !slices.ContainsFunc(o.operands, func(name string) bool { return !strings.Contains(name, "*.") }) {
		return &stream{text: cmp.Or(strings.Join(o.operands, "\n"), "*") + "\n"}
	}
	return nil
}

var valuedFlags = map[string]string{
	"head": "-n -c", "tail": "-n -c", "cut": "-d -f -c -b", "paste": "-d", "column": "-s", "sort": "-k -t -o -T --output",
	"uniq": "-f -s -w", "xxd": "-l -s -c -g", "tree": "-L -I -P -o", "iconv": "-f -t -o --output", "diff": "-x --exclude", "base64": "-o",
}

func (s *shell) readFiles(c call) *stream {
	o := parse(c.args, valuedFlags[c.name], false)
	if o.has("--compress-program --files0-from --pager") || strings.HasPrefix(first(o.operands), "+") {
		s.ask("%s is told to run another program, or to read a list of files", c.name)
	}
	if strings.Contains(valuedFlags[c.name], "-o") {
		each(o.values("-o --output"), s.write)
	}
	if (c.name == "uniq" || c.name == "xxd") && len(o.operands) > 1 {
		s.write(o.operands[1])
	}
	each(slices.Concat(o.operands, o.values("--from-file --to-file")), s.read)
	switch {
	case c.name == "cat" && len(o.operands) == 1 && len(o.flags) == 0:
		content := s.content(o.operands[0])
		return &content
	case len(o.operands) == 0 && c.name == "cat" && len(o.flags) == 0:
		return &c.in
	case len(o.operands) == 0 && !o.has("-c") && slices.Contains([]string{"head", "tail", "sort", "uniq"}, c.name):
		return filtered(c.in)
	}
	return nil
}

// filtered is what is left of a stream when some of its lines are dropped.
func filtered(in stream) *stream {
	if !strings.Contains(in.text, somewhere) {
		in.text += unknown
	}
	return &in
}

func (s *shell) search(c call) *stream {
	valued := "-e -f -A -B -C -m --regexp --file --include --exclude --exclude-dir"
	switch c.name {
	case "rg":
		valued += " -g -t -T -r --glob --iglob --type --max-count --max-depth --context"
	case "jq", "yq":
		valued = "-f --from-file"
	case "fd":
		valued = "-t -E -d --type --exclude"
	}
	o := parse(c.args, valued, false)
	files := o.operands
	if !o.has("-e -f --regexp --file --from-file --files") || c.name == "jq" && !o.has("-f") {
		files = rest(files)
	}
	_, pre := o.flags["--pre"]
	if pre || o.has("--hostname-bin --pager") || c.name == "fd" && o.has("-x -X --exec --exec-batch") {
		s.ask("%s is told to run another program", c.name)
	}
	if isUnknown(first(o.operands)) {
		s.ask("an argument is only known once it runs")
	}
	if strings.HasSuffix(c.name, "q") && jqEnvironment.MatchString(first(o.operands)) {
		s.ask("it prints the environment, which may hold secrets")
	}
	if c.name == "yq" && o.has("-i --inplace") {
		each(files, s.write)
	}
	piped := len(files) == 0 && c.in.text != "" && !o.has("-r -R --recursive") || len(files) == 0 && strings.HasSuffix(c.name, "q")
	if len(files) == 0 && !piped {
		files = []string{"."}
	}
	each(slices.Concat(files, o.values("-f --file --from-file")), s.read)
	for _, glob := range o.values("--include -g --glob --iglob") {
		if _, only := o.flags["--include"]; (only || c.name == "rg") && !strings.HasPrefix(glob, "!") && s.isSecret(glob) {
			s.deny("it reads %s, which holds secrets", glob)
		}
	}
	switch {
	case strings.HasSuffix(c.name, "q"):
	case o.has("-l -L --files-with-matches") && !piped:
		return &stream{text: strings.Join(files, "/"+somewhere+"/match\n") + "/" + somewhere + "/match\n"}
	case piped && !o.has("-o --only-matching -r --replace -H --label"):
		return filtered(c.in)
	}
	return nil
}

var (
	jqEnvironment = regexp.MustCompile(`(?:^|[^.\w"])(?:env|strenv|load\w*)\b|\$ENV`)
	// plainSed is a script of commands that only change or print the text.
	plainSed = func() *regexp.Regexp {
		address := `(?:\d+(?:~\d+)?|\$|\+\d+|/(?:\\.|[^/\\\n])*/I?)`
		var swaps []string
		for _, d := range strings.Split("/|#,@:!~%", "") {
			part := `(?:\\(?s:.)|[^\\\n` + d + `])*[` + d + `]`
			swaps = append(swaps, `[sy][`+d+`]`+part+part+`[gpiImM\d]*`)
		}
		command := `(?:` + strings.Join(swaps, "|") + `|[pdqnNPDgGhHxl=])[ \t]*(?:[;\n}]|$)|[aic](?:\\\n|[^\n])*(?:\n|$)|[{};\n]`
		return regexp.MustCompile(`^(?:\s*(?:` + address + `(?:,` + address + `)?)?\s*!?\s*(?:` + command + `))*\s*$`)
	}()
	activeAwk = regexp.MustCompile(`system|getline|ENVIRON|ARGV|@(?:load|include|\w+\()|print[^;}]*[>|]|[^|]\|\s*&?\s*"`)
	quoted    = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`)
)

func (s *shell) sed(c call) *stream {
	args := slices.DeleteFunc(slices.Clone(c.args), func(arg string) bool { return arg == "" }) // -i '' on macOS
	for i, arg := range args {
		if strings.HasPrefix(arg, "-i.") && !strings.Contains(arg, "/") {
			args[i] = "-i"
		}
	}
	o := parse(args, "-e -f --expression --file", false)
	scripts, files := o.values("-e --expression"), o.operands
	if len(scripts) == 0 {
		scripts, files = []string{first(files)}, rest(files)
	}
	if script := strings.Join(scripts, "\n"); o.has("-f --file -/") || isUnknown(script) || !plainSed.MatchString(script) {
		s.ask("its sed script may run a program or open other files")
	}
	if o.has("-i -I --in-place") {
		each(files, s.write)
		each(files, func(name string) { s.edited(name) })
	}
	each(files, s.read)
	return nil
}

// edited forgets what was known of a file that the line itself wrote.
func (s *shell) edited(name string) {
	if _, fresh := s.written[s.locate(s.dirs[0], name, true)]; fresh {
		s.record(name, stream{text: unknown})
	}
}

func (s *shell) awk(c call) *stream {
	o := parse(c.args, "-F -v", true)
	script := first(o.operands)
	if len(o.flags) > min(1, len(o.values("-F")))+min(1, len(o.values("-v"))) || isUnknown(script) ||
		activeAwk.MatchString(script) && !strings.Contains(script, `"`) || activeAwk.MatchString(quoted.ReplaceAllString(script, `""`)) ||
		strings.Contains(script, "system") || strings.Contains(script, "getline") {
		s.ask("its awk program may run another or open other files")
		s.literals(script)
	}
	each(rest(o.operands), s.read)
	return nil
}

var cmdSwitch = pattern(`/[A-Za-z]`)

// paths returns the operands of a file command, in the manner of its own shell.
func paths(c call, o options) []string {
	if strings.Contains(c.name, "-") { // PowerShell: -Path:a,b
		var names []string
		for _, arg := range c.args {
			if _, value, _ := strings.Cut(arg, ":"); isFlag(arg) {
				arg = value
			}
			names = append(names, strings.FieldsFunc(arg, func(r rune) bool { return r == ',' })...)
		}
		return names
	}
	if slices.Contains([]string{"del", "erase", "rd", "copy", "move"}, c.name) || c.name == "rmdir" && slices.Contains(c.args, "/s") {
		return slices.DeleteFunc(o.operands, cmdSwitch.MatchString)
	}
	return o.operands
}

func (s *shell) rm(c call) *stream {
	names := paths(c, parse(c.args, "", false))
	if len(names) == 0 {
		s.ask("what it removes is only known once it runs")
	}
	for _, name := range names {
		if s.remove(name); strings.Contains(name, ",") { // a list, to PowerShell
			each(strings.FieldsFunc(name, func(r rune) bool { return r == ',' }), s.remove)
		}
		if c.name == "shred" {
			s.write(name)
		}
	}
	return &stream{}
}

func (s *shell) transfer(c call) *stream {
	valued := "-t --target-directory -m -S --suffix"
	if c.name == "rsync" {
		valued = "--exclude --include"
	}
	o := parse(c.args, valued, false)
	sources, into := paths(c, o), first(o.values("--target-directory"))
	if c.name != "rsync" {
		into = cmp.Or(into, first(o.values("-t")))
	}
	if into == "" && len(sources) > 1 {
		sources, into = sources[:len(sources)-1], sources[len(sources)-1]
	}
	into = cmp.Or(into, ".")
	if c.name == "rsync" && (o.has("-e --rsh --rsync-path --remove-source-files --files-from --log-file --backup-dir") || strings.Contains(c.String(), ":") || strings.Contains(c.String(), "--del")) ||
		c.name == "install" && o.has("-d -o --strip-program") {
		s.ask("%s may delete files, run a program or reach another machine", c.name)
	}
	s.write(into)
	for _, source := range sources {
		switch {
		case c.name == "mv" || strings.HasPrefix(c.name, "move"):
			s.remove(source)
			s.mention(source)
			if !s.inside(s.locate(s.dirs[0], into, true)) {
				s.ask("it moves %s out of the workspace", source)
			}
		case c.name == "ln" || c.name == "cp" && o.has("-s -l --symbolic-link --link"):
			s.link(source, into)
		default:
			s.read(source)
		}
		if base := path.Base(source); !isGlob(base) && base != ".." && exists(s.locate(s.dirs[0], into+"/"+base, false)) {
			s.write(into + "/" + base)
		}
		if _, fresh := s.written[s.locate(s.dirs[0], source, true)]; fresh || !s.inside(s.locate(s.dirs[0], source, true)) {
			s.record(into, s.content(source))
			s.record(into+"/"+path.Base(source), s.content(source))
		}
	}
	return &stream{}
}

// link allows only links that lead downwards, so that later paths on the line mean what they seem to.
func (s *shell) link(source, name string) {
	s.mention(source)
	if full := s.locate(s.dirs[0], path.Dir(name)+"/"+source, true); !s.inside(full) || full == s.root || !s.inside(s.locate(s.dirs[0], source, true)) {
		s.ask("it links to %s, which may lead out of the workspace", source)
	}
}

var setsID = pattern(`[ugoa]*[+=][rwx]*s.*|0?[2-7][0-7]{3}`)

func (s *shell) change(c call) *stream {
	valued := map[string]string{"mkdir": "-m", "touch": "-d -t -r", "truncate": "-s -r", "patch": "-p -i -d -o --directory --output --input"}
	o := parse(c.args, valued[c.name], false)
	names := paths(c, o)
	switch c.name {
	case "chmod":
		if setsID.MatchString(first(names)) {
			s.deny("it lets a program run with its owner's privileges")
		} else if o.has("-R") && strings.HasSuffix(first(names), "777") {
			s.ask("it opens files to every user")
		}
	case "chown", "chgrp":
		s.ask("it changes who owns files")
	case "dd":
		for _, arg := range names {
			if from, ok := strings.CutPrefix(arg, "if="); ok {
				s.read(from)
			} else {
				s.write(pathIn(arg))
			}
		}
		return nil
	case "gzip", "gunzip":
		each(names, s.read)
	case "patch":
		s.atWork(c.name)
		names = append(names, o.values("-d -o --directory --output")...)
	}
	for _, name := range names {
		s.write(name)
		switch c.name {
		case "tee":
			s.record(name, c.in)
		case "mkdir":
			for full := s.locate(s.dirs[0], name, true); len(full) > 3 && !exists(full); full = path.Dir(full) {
				s.made[full] = true
			}
		}
	}
	if c.name == "tee" {
		return &c.in
	}
	return nil
}

func (s *shell) archive(c call) *stream {
	args := slices.Clone(c.args)
	if c.name == "tar" && len(args) > 0 && !isFlag(args[0]) {
		args[0] = "-" + args[0]
	}
	o := parse(args, map[string]string{"tar": "-f -C --file --directory --exclude", "zip": "-x", "unzip": "-d"}[c.name], false)
	_, checkpoint := o.flags["--checkpoint-action"]
	if checkpoint || o.has("--to-command --use-compress-program --rsh-command --info-script --new-volume-script --absolute-names --remove-files --files-from --unzip-command -I -F -T -P -m -: -@") ||
		strings.Contains(first(o.values("-f --file")), ":") {
		s.ask("%s is told to run a program, to remove files or to work elsewhere", c.name)
	}
	switch {
	case c.name == "zip":
		s.write(first(o.operands))
		each(rest(o.operands), s.read)
	case c.name == "tar" && o.has("-c -r -u --create --append --update"):
		each(o.values("-f --file"), s.write)
		each(o.values("-C --directory"), s.mention)
		each(o.operands, s.read)
	default:
		each(slices.Concat(o.values("-f --file"), o.operands), s.read)
		if into := o.values("-C -d --directory --one-top-level"); len(into) > 0 {
			each(into, s.write)
		} else if !o.has("-t -l --list") {
			s.write(".")
		}
	}
	return nil
}

var activeSQL = regexp.MustCompile(`(?i)(?:^|\s)\.(?:sh|sy|o|lo|imp|rea|ba|sa|cd|ex|cl|res|ar|tr)|\b(?:attach|drop|delete|vacuum|load_extension|writefile|readfile|edit)\b|-(?:init|a)\b`)

func (s *shell) sqlite(c call) *stream {
	s.mention(first(parse(c.args, "", false).operands))
	if text := c.String() + "\n" + c.in.text; isUnknown(text) || activeSQL.MatchString(text) {
		s.ask("its SQL may lose data or reach other files")
	}
	return nil
}
