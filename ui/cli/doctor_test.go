package cli_test

import (
	"testing"

	"github.com/ktrawl/ktrawl/kafkaops"
)

func TestDoctorPrintsEachCheck(t *testing.T) {
	k := startKafka(t)
	k.run(0, "doctor", "one").prints("ok       name lookup", "ok       TCP", "skipped  TLS", "ok       broker 0", "ok       topic        one", "skipped  registry")
	k.run(1, "doctor", "-b", "no..such.host").prints("failed   name lookup", "does not resolve\n", "Check the host name in --brokers")

	checks := printed[kafkaops.Check](k.run(1, "doctor", "thre", "-o", "jsonl"))
	if topic := checks[len(checks)-2]; topic.Step != "topic" || topic.Verdict != kafkaops.CheckFailed {
		t.Errorf("got %+v", checks)
	}
}
