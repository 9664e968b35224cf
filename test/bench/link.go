package main

import (
	"fmt"
	"net"
	"time"
)

// slowLink puts a proxy before the broker that adds a round-trip time and,
// above 0, limits the bytes a second that come back over all connections.
func (b *bench) slowLink(roundTrip time.Duration, bytesPerSecond float64) (route, func(), error) {
	listener, err := net.Listen("tcp", delayedAddress)
	if err != nil {
		return route{}, nil, err
	}
	free := make(chan time.Time, 1) // when the link has sent what it was given
	free <- time.Time{}
	b.linkBytes.Store(0)
	transmit := func(bytes int) {
		b.linkBytes.Add(int64(bytes))
		at := <-free
		if now := time.Now(); at.Before(now.Add(-5 * time.Millisecond)) {
			at = now
		}
		if bytesPerSecond > 0 {
			at = at.Add(time.Duration(float64(bytes) / bytesPerSecond * float64(time.Second)))
		}
		free <- at
		time.Sleep(time.Until(at))
	}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", b.address("DELAYED"))
			if err != nil {
				near.Close()
				continue
			}
			go relay(near, far, roundTrip/2, func(int) {})
			go relay(far, near, roundTrip/2, transmit)
		}
	}()
	flags := []string{"-b", delayedAddress}
	return route{flags, flags}, func() { listener.Close() }, nil
}

func relay(from, to net.Conn, delay time.Duration, transmit func(bytes int)) {
	type packet struct {
		data []byte
		due  time.Time
	}
	travelling := make(chan packet, 4096)
	go func() {
		defer to.Close()
		for p := range travelling {
			time.Sleep(time.Until(p.due))
			transmit(len(p.data))
			if _, err := to.Write(p.data); err != nil {
				return
			}
		}
	}()
	defer close(travelling)
	for buffer := make([]byte, 256<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		travelling <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(delay)}
	}
}

func links(b *bench) error {
	figures("Round trips and a slow link")
	for _, partitions := range []int{6, 200, 500} {
		data := b.mainData()
		if partitions != data.partitions {
			data.name, data.partitions = fmt.Sprint(partitions, "p"), partitions
		}
		if err := b.roundTrips(data); err != nil {
			return err
		}
		if partitions == 200 {
			if err := b.overSlowLink(data); err != nil {
				return err
			}
		}
	}
	return nil
}

// roundTrips counts those in sequence by making each take a second.
func (b *bench) roundTrips(data dataset) error {
	via, done, err := b.slowLink(time.Second, 0)
	if err != nil {
		return err
	}
	defer done()
	j, err := b.jobsOn(data, via)
	if err != nil {
		return err
	}
	took, err := b.checkedRun(j.history(10, commonTypes[:3]...))
	const handshake = 1 // ApiVersions, which comes before any login
	figure(fmt.Sprintf("history of common types, %d partitions: round trips", data.partitions), float64(int(took.Seconds())-handshake), 8, "")
	return err
}

func (b *bench) overSlowLink(data dataset) error {
	via, done, err := b.slowLink(80*time.Millisecond, 20e6/8)
	if err != nil {
		return err
	}
	defer done()
	j, err := b.jobsOn(data, via)
	if err != nil {
		return err
	}
	took, err := b.checkedRun(j.history(10, commonTypes[:3]...))
	if err != nil {
		return err
	}
	const link = "200 partitions, 80 ms, 20 Mbit/s: "
	figure(link+"history of common types", took.Seconds(), 0, " s")
	figure(link+"fetched for it", float64(b.linkBytes.Load())/(1<<20), 0, " MiB")
	screen, err := b.openExplorer(append([]string{data.topic()}, via.ktrawl...)...)
	if err != nil {
		return err
	}
	defer screen.close()
	took, err = screen.await(screen.started, "sensor-")
	figure(link+"the explorer's first rows", took.Seconds(), 2, " s")
	return err
}

func (b *bench) checkedRun(j job) (time.Duration, error) {
	started := time.Now()
	output, err := b.command(j.args...).Output()
	if err != nil {
		return 0, err
	}
	return time.Since(started), j.check(output)
}
