package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits of Decode.
const (
	MaxYAMLBytes = 4 << 20
	MaxDepth     = 32
	MaxValues    = 500_000 // with every alias written out
)

// parse gives the one document in data, or nil if there is none.
func parse(data []byte) (*yaml.Node, *Error) {
	if len(data) > MaxYAMLBytes {
		return nil, &Error{Message: fmt.Sprintf("the file is larger than %d MiB", MaxYAMLBytes>>20)}
	}
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(err, data)
		case isNull(document.Content[0]):
		case root != nil:
			return nil, faultAt(&document, "a second document starts here. Remove the line with ---.")
		default:
			root = document.Content[0]
			if err := checkLimits(root, 1, new(int)); err != nil {
				return nil, err
			}
		}
	}
}

// checkLimits follows aliases, so one that contains itself ends at the depth limit.
func checkLimits(node *yaml.Node, depth int, values *int) *Error {
	if *values++; *values > MaxValues {
		return faultAt(node, "there are more than %d values, with aliases written out", MaxValues)
	}
	if depth > MaxDepth {
		return faultAt(node, "values are nested more than %d deep", MaxDepth)
	}
	for _, child := range resolve(node).Content {
		if err := checkLimits(child, depth+1, values); err != nil {
			return err
		}
	}
	return nil
}

var parserMessage = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)

// commonMistakes are usual causes of a syntax error, which the parser reports in other terms and often on another line.
var commonMistakes = []struct{ pattern, message string }{
	{`(?m)^ *\t\s*[^#\s]`, "the line is indented with a tab. YAML takes only spaces."},
	{`(?m)^[ -]*(?:[^#\s:]*:)?\x{a0}`, "the line has a non-breaking space, as text from a web page can. Type a plain one."},
	{"(?m)^```", "the line is Markdown's, not YAML. Remove it."},
}

func syntaxError(err error, data []byte) *Error {
	parts := parserMessage.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1])
	for _, slip := range commonMistakes {
		if at := regexp.MustCompile(slip.pattern).FindIndex(data); at != nil {
			return &Error{Line: 1 + bytes.Count(data[:at[0]], []byte("\n")), Message: slip.message}
		}
	}
	switch message := parts[2]; {
	case strings.Contains(message, "max depth"):
		return &Error{Line: line, Message: fmt.Sprintf("values are nested more than %d deep", MaxDepth)}
	case strings.Contains(message, "anchor"), strings.Contains(message, "alphabetic or numeric"):
		return &Error{Line: line, Message: "this is not valid YAML: " + message + ". Put a value that starts with * or & in quotes."}
	default:
		return &Error{Line: line, Message: "this is not valid YAML: " + message}
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func faultAt(node *yaml.Node, format string, args ...any) *Error {
	return &Error{Line: node.Line, Message: fmt.Sprintf(format, args...)}
}
