package demo

import (
	"fmt"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

const sensorCount = 24

func sensorTopic() topic {
	return topic{SensorData, 6, map[string]maker{
		"temperature": (*world).temperature, "humidity": (*world).humidity, "motion": (*world).motion,
		RareType: (*world).alert, QuietType: (*world).heartbeat,
	}}
}

func (w *world) planSensors() {
	w.stream(rhythm{gap: 1400 * time.Millisecond, period: 67 * time.Minute, swell: 0.3, earlier: 0.25}, (*world).temperature)
	w.stream(rhythm{gap: 2600 * time.Millisecond, period: 110 * time.Minute, swell: 0.25, earlier: 0.35}, (*world).humidity)
	w.repeat(rhythm{gap: 11 * time.Second, period: 41 * time.Minute, swell: 0.85, earlier: 0.3}, func() {
		for range 1 + w.IntN(4) { // someone walking past sets off several
			w.after(2*time.Second, func() { w.publish(w.motion()) })
		}
	})
	for beat := w.now; beat.Before(w.ago(quietAge)); beat = beat.Add(30 * time.Second) {
		w.at(beat.Add(time.Duration(w.IntN(400))*time.Millisecond), func() { w.publish(w.heartbeat()) })
	}
	for _, seconds := range []time.Duration{10_391, 10_204, 7_719, 5_468, 5_333, 5_120, 2_486} {
		w.at(w.ago(seconds*time.Second+time.Duration(w.IntN(1000))*time.Millisecond), func() { w.publish(w.alert()) })
	}
	w.at(w.start, func() { w.stream(rhythm{gap: 45 * time.Minute, period: time.Hour, earlier: 1}, (*world).alert) })
}

// fromSensor wraps the fields of one type in what every sensor sends.
func (w *world) fromSensor(sensor int, messageType, fields string, args ...any) *kgo.Record {
	id := fmt.Sprintf("sensor-%03d", sensor+1)
	value := fmt.Appendf(make([]byte, 0, 256), `{"type":%q,"device":{"id":%q,"site":"plant-%d"},`, messageType, id, sensor%3+1)
	value = append(fmt.Appendf(value, fields, args...), '}')
	return w.record(SensorData, id, value, "gateway", gatewayName(sensor%3))
}

func gatewayName(site int) string { return fmt.Sprintf("gw-plant-%d", site+1) }

// drift is a slow wave between -1 and 1, out of step from sensor to sensor.
func (w *world) drift(sensor int) float64 {
	return math.Sin(w.now.Sub(w.start).Minutes()/23 + float64(sensor))
}

func battery(sensor int) int { return 99 - sensor*37%61 }

func (w *world) temperature() *kgo.Record {
	sensor := w.IntN(sensorCount)
	celsius := 18.5 + float64(sensor%7) + 1.8*w.drift(sensor) + 0.2*w.NormFloat64()
	return w.fromSensor(sensor, "temperature", `"reading":{"value":%.1f,"unit":"°C"},"battery":%d`, celsius, battery(sensor))
}

func (w *world) humidity() *kgo.Record {
	sensor := w.IntN(sensorCount)
	percent := 43 + float64(sensor%5*3) - 6*w.drift(sensor) + w.NormFloat64()
	return w.fromSensor(sensor, "humidity", `"reading":{"value":%.1f,"unit":"%%"},"dewPoint":%.1f,"battery":%d`,
		percent, 21-(100-percent)/5, battery(sensor))
}

func (w *world) motion() *kgo.Record {
	return w.fromSensor(w.skewed(sensorCount), "motion", `"zone":%q,"confidence":%.2f,"durationMs":%d`,
		w.pick("loading-dock", "assembly", "cold-store", "server-room"), 0.99-0.4*w.Float64()*w.Float64(), 300+int(2200*w.ExpFloat64()))
}

func (w *world) alert() *kgo.Record {
	severity, celsius := "warning", 76+24*w.Float64()
	if celsius > 90 {
		severity = "critical"
	}
	return w.fromSensor(w.IntN(sensorCount), RareType, `"severity":%q,"reading":{"value":%.1f,"unit":"°C"},"threshold":75,"message":%q`,
		severity, celsius, w.pick("Compressor overheating", "Bearing running hot", "Coolant flow too low", "Exhaust fan stalled"))
}

func (w *world) heartbeat() *kgo.Record {
	gateway := gatewayName(1)
	uptime := w.now.Sub(w.start) + 412*time.Hour
	return w.record(SensorData, gateway, fmt.Appendf(nil, `{"type":%q,"device":{"id":%q,"site":"plant-2"},"uptimeSeconds":%d,"freeMemoryMb":%d,"firmware":"2.4.1"}`,
		QuietType, gateway, int(uptime.Seconds()), w.gatewayMemory()), "gateway", gateway)
}

// gatewayMemory leaks away, which is why the heartbeat stops.
func (w *world) gatewayMemory() int {
	if w.now.After(w.ago(quietAge)) {
		return 480 + w.IntN(9)
	}
	return 2 + int(2.7*w.ago(quietAge).Sub(w.now).Minutes()) + w.IntN(3)
}
