package arm

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

type reply struct {
	status  int // 200 if zero
	headers map[string]string
	body    json.RawMessage
}

func (r reply) write(w http.ResponseWriter) {
	for name, value := range r.headers {
		w.Header().Set(name, value)
	}
	if r.body != nil {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(r.body)))
	}
	w.WriteHeader(cmp.Or(r.status, http.StatusOK))
	_, _ = w.Write(r.body) // the caller may have gone
}

func listReply(items []json.RawMessage) reply {
	return reply{body: object{"value": array(items)}.json()}
}

// paged links from every page that has items, so the last page is empty, as AKS's has been since 2024.
func paged[T any](a *Azure, r *request, items []T, show func(T) json.RawMessage) reply {
	query := r.URL.Query()
	from, _ := strconv.Atoi(query.Get("skipToken"))
	from = min(max(from, 0), len(items))
	to := min(from+cmp.Or(a.settings.PageSize, 100), len(items))
	shown := make([]json.RawMessage, 0, to-from)
	for _, item := range items[from:to] {
		shown = append(shown, show(item))
	}
	page := object{"value": array(shown)}
	if to > from {
		query.Set("skipToken", strconv.Itoa(to))
		set(page, "nextLink", a.cfg.URL+r.spelled+"?"+query.Encode())
	}
	return reply{body: page.json()}
}

// refusal is an error in AKS's flat shape, or in ARM's wrapped one.
type refusal struct {
	status          int
	code, message   string
	subcode, target string
	details         json.RawMessage
	additionalInfo  json.RawMessage
	wrapped         bool
	retryAfter      int
}

func (r *refusal) Error() string { return r.code + ": " + r.message }

func (r *refusal) reply() reply {
	body := object{"code": encode(r.code), "message": encode(r.message)}
	if r.additionalInfo != nil {
		body["additionalInfo"] = r.additionalInfo
	}
	if r.wrapped {
		body = object{"error": body.json()}
	} else {
		body["details"], body["subcode"] = encode(r.details), encode(r.subcode)
		if r.target != "" {
			set(body, "target", r.target)
		}
	}
	answer := reply{status: r.status, body: body.json()}
	if r.retryAfter > 0 {
		answer.headers = map[string]string{"Retry-After": strconv.Itoa(r.retryAfter)}
	}
	return answer
}

func refuse(status int, code, format string, args ...any) *refusal {
	return &refusal{status: status, code: code, message: fmt.Sprintf(format, args...)}
}

func (r *refusal) byARM() *refusal {
	r.wrapped = true
	return r
}

func (r *refusal) at(target string) *refusal {
	r.target = target
	return r
}

func badRequest(code, format string, args ...any) *refusal {
	return refuse(http.StatusBadRequest, code, format, args...)
}

func invalid(property, format string, args ...any) *refusal {
	return badRequest("InvalidParameter", format, args...).at("properties." + property)
}

func notAllowed(format string, args ...any) *refusal {
	return refuse(http.StatusConflict, "OperationNotAllowed", format, args...)
}

func resourceNotFound(resource, group string) *refusal {
	return refuse(http.StatusNotFound, "ResourceNotFound", "The Resource '%s' under resource group '%s' was not found.", resource, group).byARM()
}

// WriteError answers in ARM's shape, for the parts of the simulator that stand in front of it.
func WriteError(w http.ResponseWriter, status int, code, message string) {
	refuse(status, code, "%s", message).byARM().reply().write(w)
}
