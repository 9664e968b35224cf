package broker

import (
	"errors"
	"net"
	"syscall"
	"testing"

	"github.com/segmentio/kafka-go/sasl/plain"
)

func TestOnlyTheNetworksFailuresInALoginAreRetried(t *testing.T) {
	client := New(Config{Brokers: []string{"unused:1"}, SASL: plain.Mechanism{}})
	defer client.Close()
	for cause, want := range map[error]bool{&net.OpError{Op: "read", Err: syscall.EHOSTUNREACH}: true, errors.New("a bad server signature"): false} {
		if err := client.diagnose(t.Context(), "unused:1", cause); Retriable(err) != want {
			t.Errorf("%v should be retried: %v", err, want)
		}
	}
}
