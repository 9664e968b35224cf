package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
)

const defaultPort = "9092"

// parseBrokers returns each address as host:port. Providers often print
// addresses with a listener in front, as in SASL_SSL://host:9092, and
// secure reports that one of those asks for TLS.
func parseBrokers(list []string) (addresses []string, secure bool, err error) {
	for _, address := range splitList(list...) {
		if listener, rest, ok := strings.Cut(address, "://"); ok {
			listener = strings.ToUpper(listener)
			if listener == "HTTP" {
				return nil, false, errors.New("brokers: a broker's address is host:port, and one with http:// is more likely for --registry")
			}
			secure = secure || strings.Contains(listener, "SSL") || listener == "TLS" || listener == "HTTPS"
			address = strings.TrimSuffix(rest, "/")
		}
		host, port, err := splitAddress(address)
		if err != nil {
			return nil, false, fmt.Errorf("brokers: %w", err)
		}
		addresses = append(addresses, net.JoinHostPort(host, cmp.Or(port, defaultPort)))
	}
	return addresses, secure, nil
}

// splitAddress accepts host:port or a bare host.
func splitAddress(address string) (host, port string, err error) {
	if strings.ContainsAny(address, "@=") {
		return "", "", errors.New("an address is host:port, with no user or password in it")
	}
	if strings.Contains(address, "#") {
		return "", "", errors.New("an address has # in it: put comments on lines of their own")
	}
	if ip, err := netip.ParseAddr(strings.Trim(address, "[]")); err == nil {
		return ip.String(), "", nil
	}
	host = address
	if strings.Contains(address, ":") {
		host, port, _ = net.SplitHostPort(address)
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return "", "", fmt.Errorf("%q is not host:port with a port from 1 to 65535", address)
		}
	}
	if host == "" || strings.ContainsAny(host, `/"'; `) {
		return "", "", fmt.Errorf("%q is not host:port", address)
	}
	return host, port, nil
}

// parseURL never repeats its input in an error, since that may hold a password.
func parseURL(what, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, fmt.Errorf("%s must be a URL that starts with http:// or https://", what)
	}
	if strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
		return nil, fmt.Errorf("%s has a password with / ? or # in it: percent-encode it", what)
	}
	return u, nil
}

// maskURL hides a URL's user information and query.
func maskURL(text string) string {
	if at := strings.LastIndex(text, "@"); at >= 0 {
		scheme, _, ok := strings.Cut(text[:at], "://")
		if !ok {
			return mask + text[at:]
		}
		text = scheme + "://" + mask + text[at:]
	}
	if plain, _, ok := strings.Cut(text, "?"); ok {
		return plain + "?" + mask
	}
	return text
}
