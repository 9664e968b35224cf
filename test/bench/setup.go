package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/ktrawl/ktrawl/kafkaops/broker"
	"github.com/ktrawl/ktrawl/test/kafkatest"
)

// The benchmark's own broker is the only thing that these open.
const (
	user     = "bench"
	password = "bench-password"
	// delayedAddress is what the broker advertises on the listener behind the slow link.
	delayedAddress = "127.0.0.1:19471"
)

// bench is the broker, the binary under test and the settings.
type bench struct {
	settings
	ctx       context.Context
	binary    string
	client    *kgo.Client
	raw       *broker.Client
	registry  *srfake.Registry
	linkBytes atomic.Int64 // what the slow link has carried back
	started   bool
}

func setUp(ctx context.Context, s settings) (*bench, error) {
	b := &bench{settings: s, ctx: ctx, binary: filepath.Join(s.dir, "ktrawl"), registry: srfake.New()}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return b, err
	}
	build := exec.Command("go", "build", "-o", b.binary, ".")
	build.Dir, build.Env = kafkatest.Root(), append(os.Environ(), "CGO_ENABLED=0")
	steps := []*exec.Cmd{build}
	store := b.path("broker.p12")
	if _, err := os.Stat(store); err != nil {
		keytool := func(args string) *exec.Cmd {
			return exec.Command("keytool", append(strings.Fields(args), "-keystore", store, "-storepass", password)...)
		}
		export := keytool("-exportcert -rfc")
		export.Args = append(export.Args, "-file", b.path("broker.pem"))
		steps = append(steps, keytool("-genkeypair -keyalg EC -dname CN=127.0.0.1 -ext san=ip:127.0.0.1 -validity 3650"), export)
	}
	steps = append(steps, kafkatest.Launcher("start", b.path("kafka"), "--optimize", "--heap", "1g",
		"--listener", "SECURE:SASL_SSL", "--listener", "DELAYED:PLAINTEXT:"+delayedAddress,
		"--scram", fmt.Sprintf("SCRAM-SHA-256=[name=%s,password=%s]", user, password),
		"--set", "sasl.enabled.mechanisms=SCRAM-SHA-256,PLAIN", "--set", "message.max.bytes=16777216",
		"--set", fmt.Sprintf("listener.name.secure.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%s=%q;", user, password),
		"--set", "listener.name.secure.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;",
		"--set", "ssl.keystore.location="+store, "--set", "ssl.keystore.password="+password))
	for _, step := range steps {
		if output, err := step.CombinedOutput(); err != nil {
			return b, fmt.Errorf("%s: %w\n%s", step.Args[0], err, output)
		}
	}
	b.started = true
	b.raw = broker.New(broker.Config{Brokers: []string{b.address("PLAINTEXT")}})
	var err error
	b.client, err = kgo.NewClient(kgo.SeedBrokers(b.address("PLAINTEXT")), kgo.ProducerLinger(0))
	return b, err
}

func (b *bench) close() {
	b.registry.Close()
	if b.client != nil {
		b.client.Close()
		b.raw.Close()
	}
	if b.started && !b.keep {
		if err := kafkatest.Launcher("stop", b.path("kafka")).Run(); err != nil {
			log.Print("stopping Kafka: ", err)
		}
	}
}

func (b *bench) path(name string) string { return filepath.Join(b.dir, name) }

func (b *bench) address(listener string) string {
	address, err := os.ReadFile(b.path("kafka/node-1/" + listener + ".address"))
	if err != nil {
		log.Fatal(err)
	}
	return strings.TrimSpace(string(address))
}

// route is the flags with which each program reaches the broker.
type route struct{ ktrawl, kcat []string }

func (b *bench) direct() route {
	return route{[]string{"-b", b.address("PLAINTEXT")}, []string{"-b", b.address("PLAINTEXT")}}
}

// secure logs kcat in with PLAIN: Kafka 4 refuses the SCRAM of librdkafka before 2.6.1.
func (b *bench) secure() route {
	address, ca := b.address("SECURE"), b.path("broker.pem")
	return route{
		[]string{"-b", address, "--tls-ca", ca, "--sasl-mechanism", "SCRAM-SHA-256", "--username", user},
		[]string{"-b", address, "-Xsecurity.protocol=SASL_SSL", "-Xssl.ca.location=" + ca, "-Xssl.endpoint.identification.algorithm=none",
			"-Xsasl.mechanism=PLAIN", "-Xsasl.username=" + user, "-Xsasl.password=" + password},
	}
}

// command runs with none of the user's profiles.
func (b *bench) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(b.ctx, args[0], args[1:]...)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + b.dir, "KTRAWL_PASSWORD=" + password, "TERM=xterm-256color", "LANG=C.UTF-8"}
	return command
}
