package broker

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
)

// ErrNoLeader is the state of a partition that no broker serves.
var ErrNoLeader error = &refusal{"it has no leader", kerr.LeaderNotAvailable}

// refusal is a broker's error code in the user's words.
type refusal struct {
	text string
	code *kerr.Error
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.code }

// Refusal turns an error code about a topic or group into an error that wraps
// its *kerr.Error. It returns nil for 0.
func Refusal(subject string, code int16) error {
	known := kerr.TypedErrorForCode(code)
	switch known {
	case nil:
		return nil
	case kerr.LeaderNotAvailable:
		return ErrNoLeader
	case kerr.TopicAuthorizationFailed:
		return &refusal{fmt.Sprintf("not authorized for topic %q: reading needs the Read and Describe rights on it", subject), known}
	case kerr.GroupAuthorizationFailed:
		return &refusal{fmt.Sprintf("not authorized for group %q: it needs the Read and Describe rights on the group", subject), known}
	case kerr.InvalidSessionTimeout:
		return &refusal{"the broker refuses this session timeout: change --session-timeout (6s to 30m by default)", known}
	}
	return known
}
