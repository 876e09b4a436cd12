package props

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// codec converts between a value as az takes it and as ARM holds it. In a list it converts one item.
type codec struct {
	encode func(typed string) string // is given only what the field's rule has passed
	decode func(gjson.Result) string
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string never fails
	return string(encoded)
}

var base64Text = &codec{
	encode: func(typed string) string { return quoted(base64.StdEncoding.EncodeToString([]byte(typed))) },
	decode: func(value gjson.Result) string {
		text, err := base64.StdEncoding.DecodeString(value.Str)
		if err != nil {
			return value.Str // Azure validates its own, so this is a saved plan's digest
		}
		return string(text)
	},
}

var portsPattern = regexp.MustCompile(`^([0-9]{1,5})(?:-([0-9]{1,5}))?/(?i:(tcp|udp))$`)

func portsRule(text string) (string, error) {
	if match := portsPattern.FindStringSubmatch(text); match != nil {
		if first, last := span(match[1], match[2]); first >= 1 && first <= last && last <= 65535 {
			return portRange(first, last, match[3]), nil
		}
	}
	return "", fmt.Errorf("%.40q is not a port or a range of ports from 1 to 65535, such as 443/tcp or 4000-5000/udp", text)
}

// span reads the two ends of a range. Without the second, it is the first.
func span(from, to string) (first, last int) {
	first, _ = strconv.Atoi(from) // a pattern has matched the digits
	if last, _ = strconv.Atoi(to); to == "" {
		last = first
	}
	return first, last
}

func portRange(first, last int, protocol string) string {
	if first == last {
		return fmt.Sprintf("%d/%s", first, strings.ToLower(protocol))
	}
	return fmt.Sprintf("%d-%d/%s", first, last, strings.ToLower(protocol))
}

var portRanges = &codec{
	encode: func(typed string) string {
		match := portsPattern.FindStringSubmatch(typed)
		first, last := span(match[1], match[2])
		return fmt.Sprintf(`{"portStart":%d,"portEnd":%d,"protocol":%q}`, first, last, strings.ToUpper(match[3]))
	},
	decode: func(value gjson.Result) string {
		return portRange(int(value.Get("portStart").Int()), int(value.Get("portEnd").Int()), value.Get("protocol").Str)
	},
}

func ipTagRule(text string) (string, error) {
	if kind, tag, _ := strings.Cut(text, "="); kind == "" || tag == "" {
		return "", fmt.Errorf("%.80q is not of the form type=tag, such as RoutingPreference=Internet", text)
	}
	return text, nil
}

var ipTags = &codec{
	encode: func(typed string) string {
		kind, tag, _ := strings.Cut(typed, "=")
		return `{"ipTagType":` + quoted(kind) + `,"tag":` + quoted(tag) + `}`
	},
	decode: func(value gjson.Result) string { return value.Get("ipTagType").Str + "=" + value.Get("tag").Str },
}

// manualProfileRule also takes a size alone, as az does. The plan then gives it the node count.
func manualProfileRule(text string) (string, error) {
	typedSize, typedCount, counted := strings.Cut(text, "=")
	size, err := sizeRule(typedSize)
	if err != nil || !counted {
		return size, err
	}
	count, err := ParseCount(typedCount, 0, MaxPoolNodes)
	return fmt.Sprintf("%s=%d", size, count), err
}

var manualProfiles = &codec{
	encode: func(typed string) string {
		if size, count, counted := strings.Cut(typed, "="); counted {
			return `{"size":` + quoted(size) + `,"count":` + count + `}`
		}
		return `{"size":` + quoted(typed) + `}`
	},
	decode: func(value gjson.Result) string {
		return strings.TrimSuffix(value.Get("size").Str+"="+value.Get("count").String(), "=")
	},
}

var autoscaleProfilePattern = regexp.MustCompile(`^([^=]+)=([0-9]{1,4})-([0-9]{1,4})$`)

func autoscaleProfileRule(text string) (string, error) {
	if match := autoscaleProfilePattern.FindStringSubmatch(text); match != nil {
		if least, most := span(match[2], match[3]); least <= most && most <= MaxPoolNodes {
			size, err := sizeRule(match[1])
			return fmt.Sprintf("%s=%d-%d", size, least, most), err
		}
	}
	return "", fmt.Errorf("%.80q is not of the form SIZE=MINIMUM-MAXIMUM with at most %d nodes, such as Standard_D4s_v5=1-5", text, MaxPoolNodes)
}

var autoscaleProfiles = &codec{
	encode: func(typed string) string {
		size, bounds, _ := strings.Cut(typed, "=")
		least, most, _ := strings.Cut(bounds, "-")
		return `{"size":` + quoted(size) + `,"minCount":` + least + `,"maxCount":` + most + `}`
	},
	decode: func(value gjson.Result) string {
		return fmt.Sprintf("%s=%d-%d", value.Get("size").Str, value.Get("minCount").Int(), value.Get("maxCount").Int())
	},
}
