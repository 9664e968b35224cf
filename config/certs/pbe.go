package certs

import (
	"bytes"
	"crypto/cipher"
	"crypto/des"
	"crypto/sha1"
	"encoding/asn1"
	"encoding/binary"
	"unicode/utf16"
)

// tripleDESKey is a PKCS#8 key under PBE-SHA1-3DES. Kafka's PEM stores long
// took no newer encryption, so such keys are common, and our libraries lack it.
type tripleDESKey struct {
	Algorithm struct {
		ID         asn1.ObjectIdentifier
		Parameters struct {
			Salt       []byte
			Iterations int
		}
	}
	Data []byte
}

func parseTripleDESKey(der []byte) (key tripleDESKey, ok bool) {
	_, err := asn1.Unmarshal(der, &key)
	return key, err == nil && key.Algorithm.ID.String() == "1.2.840.113549.1.12.1.3" &&
		len(key.Algorithm.Parameters.Salt) > 0 && len(key.Data) > 0 && len(key.Data)%des.BlockSize == 0
}

// decrypt gives nonsense for a wrong password, which then fails to parse as a key.
func (k tripleDESKey) decrypt(password string) ([]byte, error) {
	const keyPurpose, vectorPurpose = 1, 2
	block, err := des.NewTripleDESCipher(k.derive(password, keyPurpose, 3*des.BlockSize))
	if err != nil {
		return nil, err
	}
	plain := make([]byte, len(k.Data))
	cipher.NewCBCDecrypter(block, k.derive(password, vectorPurpose, des.BlockSize)).CryptBlocks(plain, k.Data)
	return plain[:max(0, len(plain)-int(plain[len(plain)-1]))], nil
}

// derive is the key derivation of RFC 7292, appendix B.2.
func (k tripleDESKey) derive(password string, purpose byte, size int) []byte {
	var wide, derived []byte
	for _, unit := range utf16.Encode([]rune(password + "\x00")) {
		wide = binary.BigEndian.AppendUint16(wide, unit)
	}
	input := append(fillBlocks(k.Algorithm.Parameters.Salt), fillBlocks(wide)...)
	for len(derived) < size {
		hash := sha1.Sum(append(fillBlocks([]byte{purpose}), input...))
		for range k.Algorithm.Parameters.Iterations - 1 {
			hash = sha1.Sum(hash[:])
		}
		derived = append(derived, hash[:]...)
		// Each block of the input, as a big-endian number, grows by the repeated hash plus one.
		for start := 0; start < len(input); start += sha1.BlockSize {
			for i, carry := sha1.BlockSize-1, 1; i >= 0; i-- {
				carry += int(input[start+i]) + int(hash[i%sha1.Size])
				input[start+i], carry = byte(carry), carry>>8
			}
		}
	}
	return derived[:size]
}

// fillBlocks repeats data up to a whole number of hash blocks.
func fillBlocks(data []byte) []byte {
	size := (len(data) + sha1.BlockSize - 1) / sha1.BlockSize * sha1.BlockSize
	return bytes.Repeat(data, size/len(data)+1)[:size]
}
