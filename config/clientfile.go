package config

import "errors"

// ReadClientFile reads a Java or librdkafka client file.
func ReadClientFile(string) (Profile, error) {
	return Profile{}, errors.New("client files are not supported yet")
}
