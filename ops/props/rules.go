package props

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"akspool/ops/errs"
)

// sizeRule leaves the letter case to the plan, which has the region's catalogue.
func sizeRule(text string) (string, error) {
	match := sizePattern.FindStringSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("%.60q is not the name of a VM size, such as Standard_D4s_v5", text)
	}
	return "Standard_" + match[1], nil
}

func zoneRule(text string) (string, error) {
	if !zonePattern.MatchString(text) {
		return "", fmt.Errorf("%.40q is not a zone's number, such as 1, 2 or 3", text)
	}
	return text, nil
}

func versionRule(text string) (string, error) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return "", fmt.Errorf("%.40q is not a version such as 1.33 or 1.33.5", text)
	}
	return match[1], nil
}

// https://learn.microsoft.com/azure/aks/spot-node-pool#max-price-for-a-spot-pool
func priceRule(text string) (string, error) {
	price, err := strconv.ParseFloat(text, 64)
	if err != nil || !pricePattern.MatchString(text) || price <= 0 && price != -1 {
		return "", fmt.Errorf("%.40q is neither -1 nor a price above 0 with a point and up to five decimals", text)
	}
	return strconv.FormatFloat(price, 'f', -1, 64), nil
}

func shareRule(text string) (string, error) {
	if match := sharePattern.FindStringSubmatch(text); match != nil {
		if n, _ := strconv.Atoi(match[1]); n <= 100 || match[2] == "" && n <= MaxPoolNodes {
			return strconv.Itoa(n) + match[2], nil
		}
	}
	return "", fmt.Errorf("%.40q is neither a number of nodes nor a percentage up to 100%%", text)
}

func resourceRule(resourceType string) func(string) (string, error) {
	form := "/subscriptions/ID/resourceGroups/GROUP/providers/" + resourceType + "/NAME"
	// Folding the case of all letters takes milliseconds, which would be paid at every start.
	pattern := sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)^" + regexp.MustCompile(`\b(ID|GROUP|VNET|NAME)\b`).ReplaceAllString(regexp.QuoteMeta(form), `[\pL\pN_.()-]+`) + "$")
	})
	return func(text string) (string, error) {
		if id := "/" + strings.Trim(text, "/"); pattern().MatchString(id) {
			return id, nil
		}
		return "", fmt.Errorf("%.200q is not a resource ID of the form %s", text, form)
	}
}

// https://kubernetes.io/docs/concepts/overview/working-with-objects/labels/#syntax-and-character-set
func labelRule(text string) (string, error) {
	const word = "up to 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"
	key, value, found := strings.Cut(text, "=")
	switch {
	case !found:
		return "", fmt.Errorf("%.80q is not of the form key=value", text)
	case len(validation.IsQualifiedName(key)) > 0:
		return "", fmt.Errorf("the key %.80q must be %s, after an optional prefix such as example.com/", key, word)
	case len(validation.IsValidLabelValue(value)) > 0:
		return "", fmt.Errorf("the value %.80q must be empty or %s", value, word)
	}
	return text, nil
}

func taintRule(text string) (string, error) {
	pair, typedEffect, found := strings.Cut(text, ":")
	if !found {
		return "", fmt.Errorf("%.80q is not of the form key=value:Effect, such as sku=gpu:NoSchedule", text)
	}
	key, value, _ := strings.Cut(pair, "=")
	if _, err := labelRule(key + "=" + value); err != nil {
		return "", err
	}
	effect, err := choose(typedEffect, []string{"NoSchedule", "PreferNoSchedule", "NoExecute"})
	return pair + ":" + effect, err
}

// https://learn.microsoft.com/azure/azure-resource-manager/management/tag-resources#limitations
func tagRule(text string) (string, error) {
	const maxKey, forbidden = 512, `<>%&\?/`
	key, value, found := strings.Cut(text, "=")
	switch key = strings.TrimSpace(key); {
	case !found || key == "":
		return "", errs.Errorf(errs.Invalid, "%.80q is not of the form key=value", text).
			WithFix(`Put a pair whose value has a comma in double quotes: "teams=red,blue".`)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%.80q contains a control character", text)
	case strings.ContainsAny(key, forbidden) || utf8.RuneCountInString(key) > maxKey:
		return "", fmt.Errorf("the key %.80q must be up to %d characters, and contain none of %s", key, maxKey, forbidden)
	case utf8.RuneCountInString(value) > MaxTagValue:
		return "", fmt.Errorf("the value of %.80q is longer than %d characters", key, MaxTagValue)
	}
	return key + "=" + value, nil
}

// ReservedLabel reports whether Azure refuses a node label as belonging to AKS or Kubernetes.
func ReservedLabel(key string) bool {
	domain, _, prefixed := strings.Cut(key, "/")
	under := func(parents ...string) bool {
		return prefixed && slices.ContainsFunc(parents, func(parent string) bool { return domain == parent || strings.HasSuffix(domain, "."+parent) })
	}
	return key == "agentpool" || under("kubernetes.azure.com", "kubernetes.io", "k8s.io") && !under("kubelet.kubernetes.io", "node.kubernetes.io")
}
