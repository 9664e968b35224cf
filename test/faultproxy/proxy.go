// Package faultproxy is a loopback TCP proxy that can cut and stall connections.
package faultproxy

import (
	"net"
	"sync"
	"testing"
)

// Proxy forwards connections to one address.
type Proxy struct {
	listener net.Listener
	target   string
	running  sync.WaitGroup

	mutex   sync.Mutex
	changed *sync.Cond
	clients map[net.Conn]struct{}
	stalls  int
	closed  bool
}

// Start starts a proxy that ends with the test.
func Start(t testing.TB, target string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	p := &Proxy{listener: listener, target: target, clients: map[net.Conn]struct{}{}}
	p.changed = sync.NewCond(&p.mutex)
	p.running.Go(p.accept)
	t.Cleanup(func() {
		listener.Close()
		p.change(func() { p.closed = true })
		p.Cut()
		p.running.Wait()
	})
	return p
}

// Address is where the proxy listens.
func (p *Proxy) Address() string { return p.listener.Addr().String() }

// Cut closes every open connection, and returns how many there were.
func (p *Proxy) Cut() (count int) {
	p.change(func() {
		count = len(p.clients)
		for client := range p.clients {
			client.Close()
		}
		clear(p.clients)
	})
	return count
}

// Stall holds back all bytes, of new connections too, until resume is called.
func (p *Proxy) Stall() (resume func()) {
	p.change(func() { p.stalls++ })
	return sync.OnceFunc(func() { p.change(func() { p.stalls-- }) })
}

func (p *Proxy) change(apply func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	apply()
	p.changed.Broadcast()
}

func (p *Proxy) accept() {
	for {
		client, err := p.listener.Accept()
		if err != nil {
			return
		}
		p.change(func() {
			if p.clients[client] = struct{}{}; p.closed {
				client.Close()
			}
		})
		p.running.Go(func() { p.serve(client) })
	}
}

func (p *Proxy) serve(client net.Conn) {
	defer p.change(func() { delete(p.clients, client) })
	defer client.Close()
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		return
	}
	p.running.Go(func() { p.forward(server, client) })
	p.forward(client, server)
}

func (p *Proxy) forward(to, from net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		p.mutex.Lock()
		for p.stalls > 0 && !p.closed {
			p.changed.Wait()
		}
		p.mutex.Unlock()
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}
