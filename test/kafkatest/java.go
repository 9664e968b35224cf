package kafkatest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Kafka's own tools, for Tool.
const (
	ConsoleProducer = "org.apache.kafka.tools.ConsoleProducer"
	ConsoleConsumer = "org.apache.kafka.tools.consumer.ConsoleConsumer"
	ShareConsumer   = "org.apache.kafka.tools.consumer.ConsoleShareConsumer"
	ConsumerGroups  = "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand"
)

// NeedKafka skips the test unless Apache Kafka was started for this run.
func NeedKafka(t testing.TB) {
	t.Helper()
	if os.Getenv("KTRAWL_TEST_KAFKA") == "" {
		t.Skip("needs Apache Kafka: see test/kafka/launch.sh")
	}
}

// Root returns the folder that holds go.mod.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Launcher returns a command that runs test/kafka/launch.sh.
func Launcher(args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(Root(), "test", "kafka", "launch.sh"), args...)
}

// Tool runs one of Kafka's Java tools against the cluster and returns its
// output. Without Apache Kafka it skips the test.
func (c *Cluster) Tool(t testing.TB, stdin, class string, args ...string) string {
	t.Helper()
	NeedKafka(t)
	dir := os.Getenv("KTRAWL_TEST_KAFKA")
	if version, _ := os.ReadFile(filepath.Join(dir, "version")); class == ConsoleProducer && bytes.HasPrefix(version, []byte("3.")) {
		class = "kafka.tools.ConsoleProducer"
	}
	command := Launcher(append([]string{"tool", dir, class, "--bootstrap-server", c.Address()}, args...)...)
	var stderr bytes.Buffer
	command.Stdin, command.Stderr = strings.NewReader(stdin), &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", class, err, output, &stderr)
	}
	return string(output)
}
