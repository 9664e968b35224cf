package registry

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/twmb/franz-go/pkg/sr"
)

// errNoSchema is what a gateway's own "200 OK" comes to.
var errNoSchema = errors.New("the reply has no schema")

// NotFoundError says that a working registry does not have something.
type NotFoundError struct{ What string }

func (e *NotFoundError) Error() string { return "the schema registry has no " + e.What }

// UnavailableError says that the registry is down or refused the request.
type UnavailableError struct {
	// Forbidden says that only this schema was refused; others may be allowed.
	Forbidden bool

	address, problem string
	transient        bool
	cause            error
}

func (e *UnavailableError) Error() string {
	return fmt.Sprintf("the schema registry at %s %s", e.address, e.problem)
}

// As lets a caller see the registry's reply. There is no Unwrap, so that a
// request's timeout is not taken for the deadline of the operation.
func (e *UnavailableError) As(target any) bool { return e.cause != nil && errors.As(e.cause, target) }

func (c *Client) explain(err error) *UnavailableError {
	e := &UnavailableError{address: c.address, cause: err}
	if response, answered := errors.AsType[*sr.ResponseError](err); answered {
		e.explainStatus(response.StatusCode)
		return e
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // its text repeats the address, with the user name
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	_, otherJSON := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case untrusted:
		e.problem = fmt.Sprintf("has a TLS certificate that is not trusted: %v", err)
	case notJSON:
		e.problem = "did not answer with JSON; check --registry"
	case otherJSON || errors.Is(err, errNoSchema):
		e.problem = "did not answer as a schema registry does; check --registry"
	case errors.Is(err, context.DeadlineExceeded):
		e.problem, e.transient = "did not answer in time", true
	default:
		e.problem, e.transient = fmt.Sprintf("cannot be reached: %v", err), true
	}
	return e
}

func (e *UnavailableError) explainStatus(status int) {
	answer := fmt.Sprintf("HTTP %d %s", status, http.StatusText(status))
	switch {
	case status == http.StatusUnauthorized:
		e.problem = "refused the login (" + answer + "); check --registry-username and KTRAWL_REGISTRY_PASSWORD"
	case status == http.StatusForbidden:
		e.problem, e.Forbidden = "refused the login access ("+answer+"); it needs the right to read schemas", true
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout:
		e.problem, e.transient = "is failing ("+answer+")", true
	default:
		e.problem = "answered " + answer + "; check --registry"
	}
}
