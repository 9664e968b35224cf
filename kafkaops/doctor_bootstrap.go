package kafkaops

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
)

// expiresSoon is how near its end a certificate gets a warning.
const expiresSoon = 14 * 24 * time.Hour

// probe is an attempt to connect through one bootstrap address alone.
type probe struct {
	address   string
	client    *broker.Client
	handshake atomic.Pointer[tls.ConnectionState]
	err       error
}

func (d *doctor) probe(ctx context.Context, address string) *probe {
	p, config := &probe{address: address}, d.config
	config.Brokers = []string{address}
	if config.TLS != nil {
		config.TLS = config.TLS.Clone()
		config.TLS.VerifyConnection = func(state tls.ConnectionState) error {
			p.handshake.Store(&state)
			if verify := d.config.TLS.VerifyConnection; verify != nil {
				return verify(state)
			}
			return nil
		}
	}
	p.client = broker.New(config)
	_, p.err = p.client.Refresh(ctx, []string{})
	return p
}

// checkBootstrap returns a client of the first address that works, or nil. While
// one works, another that does not is only a warning.
func (d *doctor) checkBootstrap(ctx context.Context) *broker.Client {
	var probes []*probe
	for _, result := range atOnce(d.config.Brokers, func(address string) *probe { return d.probe(ctx, address) }) {
		probes = append(probes, <-result)
	}
	working := slices.IndexFunc(probes, func(p *probe) bool { return p.err == nil })
	for i, p := range probes {
		checks := d.steps(p)
		if i != working {
			p.client.Close()
		}
		if i != max(working, 0) { // the steps are spelled out once
			checks = []Check{outcome("bootstrap", p.address, "works too", p.err)}
		}
		for _, check := range checks {
			if working >= 0 && check.Verdict == CheckFailed {
				check.Verdict = CheckWarning
			}
			d.report(check)
		}
	}
	if working < 0 {
		return nil
	}
	return probes[working].client
}

// steps lists the stages of a probe, up to the one that failed.
func (d *doctor) steps(p *probe) []Check {
	failedAt := broker.StageLogin
	if failure, ok := errors.AsType[*broker.ConnectError](p.err); ok {
		failedAt = failure.Stage
	}
	checks := []Check{
		{Step: string(broker.StageLookup), Verdict: CheckPassed, Subject: p.address},
		{Step: string(broker.StageTCP), Verdict: CheckPassed, Subject: p.address},
		d.tlsCheck(p.handshake.Load()),
		d.loginCheck(),
	}
	if p.err == nil {
		return checks
	}
	passed := slices.IndexFunc(checks, func(c Check) bool { return c.Step == string(failedAt) })
	return append(checks[:max(passed, 0)], outcome(string(failedAt), p.address, "", p.err))
}

func (d *doctor) tlsCheck(state *tls.ConnectionState) Check {
	check := Check{Step: string(broker.StageTLS), Verdict: CheckSkipped, Detail: "not used"}
	if state == nil {
		return check
	}
	cert, settings := state.PeerCertificates[0], d.config.TLS
	check.Verdict = CheckPassed
	check.Detail = fmt.Sprintf("%s, certificate issued by %s, valid until %s", tls.VersionName(state.Version), cert.Issuer, cert.NotAfter.Format(time.DateOnly))
	switch {
	case settings.InsecureSkipVerify && settings.VerifyConnection == nil:
		check.Verdict, check.Advice = CheckWarning, "The certificate was not verified: replace --tls-insecure with --tls-ca."
	case time.Until(cert.NotAfter) < expiresSoon:
		check.Verdict, check.Advice = CheckWarning, "The broker's certificate expires soon."
	}
	return check
}

func (d *doctor) loginCheck() Check {
	check := Check{Step: string(broker.StageLogin), Verdict: CheckSkipped, Detail: "no SASL login is needed"}
	if d.config.SASL == nil {
		return check
	}
	name := d.config.SASL.Name()
	check.Verdict, check.Detail = CheckPassed, "SASL "+name
	if d.config.TLS == nil && (name == "PLAIN" || name == "OAUTHBEARER") {
		check.Verdict, check.Advice = CheckWarning, "Without TLS, this mechanism shows its secret to the network: use a TLS port if there is one."
	}
	return check
}
