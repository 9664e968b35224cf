package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Stage is a step of connecting.
type Stage string

// The steps, in order.
const (
	StageLookup     Stage = "name lookup"
	StageTCP        Stage = "TCP"
	StageTLS        Stage = "TLS"
	StageLogin      Stage = "login"
	StageAdvertised Stage = "advertised address"
)

// ConnectError says where connecting failed and what to change.
type ConnectError struct {
	Stage   Stage
	Address string
	Problem string
	Advice  string
	Final   bool // trying again cannot help
	Err     error
}

func (e *ConnectError) Error() string {
	return fmt.Sprintf("cannot connect to %s: %s. %s", e.Address, e.Problem, e.Advice)
}

func (e *ConnectError) Unwrap() error { return e.Err }

var errSilent = errors.New("no answer for " + silenceLimit.String())

// credentialError is a mechanism's failure to get a password or token of its own.
type credentialError interface {
	error
	CredentialsRefused() bool
}

const tlsAlert = 0x15

func (c *Client) diagnoseDial(named string, err error) error {
	failure := &ConnectError{Stage: StageTCP, Address: named, Problem: rootCause(err), Err: err,
		Advice: "Check --brokers, and that the broker is up and no firewall is in the way."}
	if _, lookup := errors.AsType[*net.DNSError](err); lookup {
		failure.Stage, failure.Problem = StageLookup, "the name does not resolve"
		failure.Advice = "Check the host name in --brokers, and your VPN or DNS."
	}
	if reachable := c.mapped(named); reachable != named {
		failure.Address = fmt.Sprintf("%s (mapped to %s)", named, reachable)
		failure.Advice = "Check --broker-map."
	} else if !slices.Contains(c.config.Brokers, named) {
		failure.Stage = StageAdvertised
		failure.Advice = fmt.Sprintf("%s answered, but advertises that address. If that broker is up, correct its advertised.listeners, or pass --broker-map %s=%s.",
			c.config.Brokers[0], named, c.config.Brokers[0])
	}
	return failure
}

func (c *Client) diagnoseHandshake(named string, err error) error {
	failure := &ConnectError{Stage: StageTLS, Address: named, Final: true, Err: err}
	_, unknownAuthority := errors.AsType[x509.UnknownAuthorityError](err)
	_, unverified := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case unknownAuthority:
		failure.Problem = "its TLS certificate is signed by an unknown authority"
		failure.Advice = "Pass the cluster's CA certificate with --tls-ca."
	case unverified:
		failure.Problem = "its TLS certificate is not valid: " + rootCause(err)
		failure.Advice = "Connect by a name that the certificate lists, and check its dates."
	case notTLS || hungUp(err):
		failure.Problem, failure.Final = "it did not answer the TLS handshake", notTLS
		failure.Advice = "This looks like a plaintext port: drop --tls, or use the TLS port."
	case errors.Is(err, context.DeadlineExceeded):
		failure.Problem, failure.Final, failure.Err = "it did not answer the TLS handshake in time", false, nil
		failure.Advice = "If this is a plaintext port, drop --tls; if not, check that the broker is healthy."
	case isAlert(err):
		return c.diagnoseGreeting(named, nil, err)
	default:
		failure.Problem, failure.Final = "the TLS handshake failed: "+rootCause(err), false
		failure.Advice = "Check that this is the broker's TLS port."
	}
	return failure
}

// diagnoseGreeting explains a first reply that is missing or is not Kafka's.
func (c *Client) diagnoseGreeting(named string, received []byte, err error) error {
	failure := &ConnectError{Stage: StageTCP, Address: named, Final: true, Err: err}
	switch {
	case len(received) > 0 && received[0] == tlsAlert:
		failure.Stage, failure.Problem = StageTLS, "the port expects TLS"
		failure.Advice = "Pass --tls, and --tls-ca if the cluster has its own CA."
	case isAlert(err):
		failure.Stage, failure.Problem = StageTLS, "it refused the TLS session: "+rootCause(err)
		failure.Advice = "It may want a client certificate that it trusts: see --tls-cert and --tls-key."
	case err == nil:
		failure.Problem, failure.Advice = "the reply is not Kafka's", "Check the port in --brokers."
	case hungUp(err) && c.config.TLS == nil && c.RoundTrip() == 0: // after any answer, plaintext is right
		failure.Stage, failure.Problem, failure.Final = StageTLS, "it closed the connection without a reply", false
		failure.Advice = "The port may expect TLS (--tls), or a proxy may have nothing behind it."
	default:
		failure.Problem, failure.Final = "it did not reply: "+rootCause(err), false
		failure.Advice = "Check that this is a Kafka port and that the broker is healthy."
	}
	if errors.Is(err, io.EOF) {
		failure.Err = nil // kafka-go replaces any error that wraps io.EOF
	}
	return failure
}

// diagnose explains a failure to get a connection ready for requests.
func (c *Client) diagnose(ctx context.Context, named string, err error) error {
	if failure, ok := errors.AsType[*ConnectError](err); ok {
		return failure
	}
	failure := &ConnectError{Stage: StageLogin, Address: named, Final: true, Err: err}
	missing, noCredentials := errors.AsType[credentialError](err)
	switch {
	case errors.Is(err, context.Canceled) || errors.Is(err, net.ErrClosed):
		return err
	case noCredentials:
		failure.Problem, failure.Final = missing.Error(), missing.CredentialsRefused()
		failure.Advice = "No login was tried."
	case ctx.Err() != nil || errors.Is(err, errSilent) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded):
		failure.Stage, failure.Problem, failure.Final, failure.Err = StageTCP, "it did not answer in time", false, nil
		failure.Advice = "Check --brokers, and that the broker is healthy and no firewall is in the way."
		if c.config.TLS != nil {
			failure.Advice += " A plaintext port may also leave a TLS handshake unanswered."
		}
	case errors.Is(err, kafka.SASLAuthenticationFailed):
		failure.Problem = "it refused the SASL login"
		failure.Advice = "Check the username, the password or token, and --sasl-mechanism."
	case errors.Is(err, kafka.UnsupportedSASLMechanism):
		failure.Problem = "it does not offer the SASL mechanism " + c.config.SASL.Name()
		failure.Advice = "Set --sasl-mechanism to " + cmp.Or(c.offeredMechanisms(ctx, named), "one that it does") + "."
	case errors.Is(err, kafka.IllegalSASLState):
		failure.Problem, failure.Advice = "the port does not use SASL", "Drop the login settings, or use the SASL port."
	case hungUp(err) && c.config.SASL == nil:
		failure.Problem, failure.Final = "it hung up on the first request, as a port that needs a SASL login does", false
		failure.Advice = "Pass --sasl-mechanism and --username, or a client file with -F."
		if offered := c.offeredMechanisms(ctx, named); offered != "" {
			failure.Problem, failure.Final = "the port needs a SASL login, with "+offered, true
		}
	case hungUp(err):
		failure.Problem, failure.Final = "it hung up during the SASL login", false
		failure.Advice = "Check the username, the password or token, and --sasl-mechanism."
	case c.config.SASL != nil && !isNetwork(err):
		failure.Problem, failure.Advice = "the SASL login failed: "+err.Error(), "Check the login settings."
	default:
		failure.Stage, failure.Problem, failure.Final = StageTCP, err.Error(), false
		failure.Advice = "Check that this is a Kafka port."
	}
	return failure
}

// offeredMechanisms asks a broker which SASL mechanisms it has, which kafka-go
// does not pass on. It returns "" if the broker does not say.
func (c *Client) offeredMechanisms(ctx context.Context, addresses string) string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	first, _, _ := strings.Cut(addresses, ",")
	conn, err := c.dial(ctx, "tcp", first)
	if err != nil {
		return ""
	}
	defer conn.Close()
	reply := &kmsg.SASLHandshakeResponse{Version: 1}
	ask := &exchange{ctx: ctx, formatter: c.formatter,
		requests: []kmsg.Request{&kmsg.SASLHandshakeRequest{Version: 1}}, responses: []kmsg.Response{reply}}
	if _, err := ask.RawExchange(conn); err != nil || reply.ErrorCode != int16(kafka.UnsupportedSASLMechanism) {
		return ""
	}
	return strings.Join(reply.SupportedMechanisms, " or ")
}

func hungUp(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.EPIPE)
}

func isNetwork(err error) bool {
	_, is := errors.AsType[*net.OpError](err)
	return is
}

// isAlert recognises a TLS alert from the peer, whose type crypto/tls does not export.
func isAlert(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "remote error"
}

func rootCause(err error) string {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
