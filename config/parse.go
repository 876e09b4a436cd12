package config

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"akspool/config/yamlfile"
	"akspool/ops/errs"
	"akspool/ops/txt"
)

// parser stores what was written, and gives it back as it was understood.
type parser func(texts []string) (string, error)

func one[T any](into *T, parse func(string) (T, error)) parser {
	return func(texts []string) (_ string, err error) {
		if len(texts) != 1 {
			return "", fmt.Errorf("it takes one value, not %d", len(texts))
		}
		*into, err = parse(strings.TrimSpace(texts[0]))
		return fmt.Sprint(*into), err
	}
}

func list(into *[]string, check func(string) error) parser {
	return func(texts []string) (string, error) {
		*into = nil
		for _, text := range texts {
			for item := range strings.SplitSeq(text, ",") {
				item = strings.TrimSpace(item)
				if err := check(item); err != nil {
					return "", err
				}
				*into = append(*into, item)
			}
		}
		return strings.Join(*into, ", "), nil
	}
}

func verbatim(text string) (string, error) { return text, nil }

// subscription refuses the empty text of an unset shell variable, which would otherwise mean all of them.
func subscription(text string) error {
	if text == "" {
		return errs.Errorf(errs.Invalid, "a subscription is empty").WithFix("`az account list -o table` shows the IDs.")
	}
	return nil
}

func pattern(text string) error {
	if _, err := path.Match(text, ""); err != nil || text == "" {
		return errs.Errorf(errs.Invalid, "%.60q is not a pattern", text).WithFix("Write a name or GROUP/NAME, with * for any text.")
	}
	return nil
}

func choice(words []string) func(string) (string, error) {
	return func(text string) (string, error) {
		if at := slices.IndexFunc(words, func(word string) bool { return yamlfile.Same(word, text) }); at >= 0 {
			return words[at], nil
		}
		return "", errs.Errorf(errs.Invalid, "%.60q is not valid", text).WithFix("%s", txt.Suggest(text, words))
	}
}

func toggle(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%.60q is not true or false", text)
}

func endpoint(text string) (string, error) {
	if address, err := url.Parse(text); err != nil || address.Scheme != "https" || address.Host == "" {
		return "", fmt.Errorf("%.60q is not an address that starts with https://", text)
	}
	return text, nil
}
