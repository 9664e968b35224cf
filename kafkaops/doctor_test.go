package kafkaops_test

import (
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/ktrawl/ktrawl/kafkaops"
	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/test/kafkatest/pki"
)

func TestDoctorStopsAtTheStepThatFails(t *testing.T) {
	ca := pki.NewCA(t, "ca")
	fake, err := kfake.NewCluster(kfake.NumBrokers(2), kfake.SeedTopics(2, "orders"),
		kfake.TLS(ca.Issue(t, "127.0.0.1").Server()), kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", "right"))
	if err != nil {
		t.Fatal(err)
	}
	defer fake.Close()
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer refusing.Close()
	const (
		noSuchHost = "no..such.host:9092"                              // refused without asking a name server
		connected  = "ok name lookup, ok TCP, warning TLS, ok login, " // the certificate lasts a day
		brokers    = "ok broker 0, ok broker 1, "
	)
	for want, change := range map[string]func(*kafkaops.Options, *[]string){
		connected + brokers + "ok topic, skipped registry":               func(*kafkaops.Options, *[]string) {},
		connected + brokers + "ok topic, failed topic, skipped registry": func(_ *kafkaops.Options, topics *[]string) { *topics = []string{"ord*", "odrers"} },
		connected + brokers + "ok topic, failed registry":                func(o *kafkaops.Options, _ *[]string) { o.Registry.URL = refusing.URL },
		connected + "ok broker 0, failed broker 1, ok topic, skipped registry": func(o *kafkaops.Options, _ *[]string) {
			o.Broker.BrokerMap = map[string]string{fake.ListenAddrs()[1]: noSuchHost}
		},
		"warning bootstrap, " + connected + brokers + "ok topic, skipped registry": func(o *kafkaops.Options, _ *[]string) {
			o.Broker.Brokers = []string{noSuchHost, o.Broker.Brokers[0]}
		},
		"failed name lookup, skipped registry":                 func(o *kafkaops.Options, _ *[]string) { o.Broker.Brokers = []string{noSuchHost} },
		"ok name lookup, ok TCP, failed TLS, skipped registry": func(o *kafkaops.Options, _ *[]string) { o.Broker.TLS = &tls.Config{} },
		"ok name lookup, ok TCP, warning TLS, failed login, skipped registry": func(o *kafkaops.Options, _ *[]string) {
			o.Broker.SASL = plain.Mechanism{Username: "alice", Password: "wrong"}
		},
	} {
		options := kafkaops.Options{Broker: broker.Config{
			Brokers: fake.ListenAddrs()[:1], TLS: &tls.Config{RootCAs: ca.Pool()}, SASL: plain.Mechanism{Username: "alice", Password: "right"},
		}}
		var topics, steps []string
		change(&options, &topics)
		cluster, err := kafkaops.Open(options)
		if err != nil {
			t.Fatal(err)
		}
		err = cluster.Doctor(t.Context(), topics, func(c kafkaops.Check) { steps = append(steps, string(c.Verdict)+" "+c.Step) })
		cluster.Close()
		if got := strings.Join(steps, ", "); got != want || errors.Is(err, kafkaops.ErrUnhealthy) != strings.Contains(want, "failed") {
			t.Errorf("got  %s (%v)\nwant %s", got, err, want)
		}
	}
}
