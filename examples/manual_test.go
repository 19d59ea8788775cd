package examples_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/steptwo/steptwo/scenarios"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```(\\w*) ?([^\n]*)\n(.*?)^```$")
	inlineCode  = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	indented    = regexp.MustCompile(`(?m)^    .*`)
	invocation  = regexp.MustCompile(`(?m)(?:^ *|[$|&] )steptwo (\S+)(.*)`)
	flagName    = regexp.MustCompile(` --[a-z-]+`)
)

// TestManual holds the README and the pages under docs to the product.
func TestManual(t *testing.T) {
	steptwo, tested := build(t, "../cmd/steptwo"), testedCode(t)
	for _, page := range slices.Concat([]string{"../README.md", "../CONTRIBUTING.md"}, glob(t, "../docs/*.md")) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			text := read(t, page)
			for _, block := range fenced.FindAllStringSubmatch(text, -1) {
				switch language, name, code := block[1], block[2], block[3]; {
				case language == "go" && name == "": // A tutorial's test compiles those with a name.
					checkExcerpt(t, tested, code)
				case language == "sh" || language == "console":
					checkCommands(t, steptwo, code)
				case language == "yaml" && strings.Contains(code, "turns:"):
					_, err := scenarios.Parse(page, []byte(code))
					assert.NoError(t, err)
				}
			}
			prose := fenced.ReplaceAllString(text, "")
			checkCommands(t, steptwo, strings.Join(indented.FindAllString(prose, -1), "\n"))
			checkLinks(t, page, prose)
		})
	}

	t.Run("the README's failure", func(t *testing.T) {
		_, shown, found := strings.Cut(read(t, "../README.md"), "```text\n")
		require.True(t, found)
		shown, _, _ = strings.Cut(shown, "```")
		run := exec.CommandContext(t.Context(), steptwo, "run", "--scenario", "parallel", "--tool", "get_weather", "--", build(t, "weather"), "-bug")
		printed, err := run.Output()
		require.Error(t, err)
		assert.Contains(t, string(printed), "parallel: "+shown)
	})
}

// testedCode returns the test functions and imports of the examples, without their layout.
func testedCode(t *testing.T) (pieces []string) {
	for _, path := range glob(t, "*/*_test.go") {
		source, files := read(t, path), token.NewFileSet()
		file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, decl := range file.Decls {
			function, _ := decl.(*ast.FuncDecl)
			other, _ := decl.(*ast.GenDecl)
			if function != nil && strings.HasPrefix(function.Name.Name, "Test") || other != nil && other.Tok == token.IMPORT {
				start, end := files.Position(decl.Pos()).Offset, files.Position(decl.End()).Offset
				comment, _, _ := strings.Cut(source[end:], "\n")
				pieces = append(pieces, flatten(source[start:end]+comment))
			}
		}
	}
	return pieces
}

func flatten(code string) string { return " " + strings.Join(strings.Fields(code), " ") + " " }

// checkExcerpt wants each declaration of a block to be part of a test.
func checkExcerpt(t *testing.T, tested []string, code string) {
	for declaration := range strings.SplitSeq(strings.ReplaceAll(code, "\nfunc ", "\x00func "), "\x00") {
		excerpt := flatten(declaration)
		if !slices.ContainsFunc(tested, func(piece string) bool { return strings.Contains(piece, excerpt) }) {
			t.Errorf("no test under examples has this code:\n%s", declaration)
		}
	}
}

// checkCommands wants each command and flag to be in the program's help.
func checkCommands(t *testing.T, steptwo, script string) {
	for _, line := range invocation.FindAllStringSubmatch(script, -1) {
		help, err := exec.CommandContext(t.Context(), steptwo, line[1], "--help").Output()
		if !assert.NoError(t, err, line[0]) {
			continue
		}
		own, _, _ := strings.Cut(line[2], " -- ")
		own, _, _ = strings.Cut(own, " #")
		for _, name := range flagName.FindAllString(own, -1) {
			assert.Regexp(t, `(?m)^ +(-\w,)?`+name+` `, string(help), line[0])
		}
	}
}

func checkLinks(t *testing.T, page, prose string) {
	for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose, ""), -1) {
		if strings.Contains(match[1], "://") {
			continue
		}
		file, anchor, _ := strings.Cut(match[1], "#")
		target := page
		if file != "" {
			target = filepath.Join(filepath.Dir(page), file)
		}
		if _, err := os.Stat(target); assert.NoError(t, err) && anchor != "" {
			assert.Contains(t, anchors(read(t, target)), anchor, match[1])
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	for _, match := range heading.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, paths, pattern)
	return paths
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}
