package units

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// ParseSize reads a number of bytes: 512, 2GiB, 1.5 MB. KB, MB, GB and TB are
// powers of 1000; KiB and a bare K, and so on, are powers of 1024.
func ParseSize(text string) (int64, error) {
	amount, unit, rest := cutQuantity(strings.ToLower(strings.TrimSpace(text)))
	scale := sizeUnit(unit)
	if amount == nil || scale == 0 || rest != "" {
		return 0, fmt.Errorf("%q is not a size: write 512MiB, 2GiB, or a number of bytes", text)
	}
	size, ok := roundUp(amount.Mul(amount, big.NewRat(scale, 1)))
	if !ok {
		return 0, fmt.Errorf("%q is too large: a size must be under 8 EiB", text)
	}
	return size, nil
}

func sizeUnit(name string) int64 {
	if name == "" || name == "b" {
		return 1
	}
	power := strings.IndexByte("kmgtp", name[0]) + 1
	switch suffix := name[1:]; {
	case power == 0:
		return 0
	case suffix == "b":
		return int64(math.Pow10(3 * power))
	case suffix == "" || suffix == "i" || suffix == "ib":
		return 1 << (10 * power)
	}
	return 0
}

// FormatSize writes a number of bytes for reading: 212 B, 1.5 KiB, 256 MiB.
func FormatSize(size int64) string {
	return abbreviate(size, 1024, []string{" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"})
}

// FormatCount writes a count for reading: exact up to 9,999, then 12k, 1.2M, 3B.
func FormatCount(count int64) string {
	if count >= 1000 && count < 10_000 {
		return fmt.Sprintf("%d,%03d", count/1000, count%1000)
	}
	return abbreviate(count, 1000, []string{"", "k", "M", "B", "T", "P", "E"})
}

func abbreviate(n int64, base float64, suffixes []string) string {
	amount, power := float64(n), 0
	for math.Round(math.Abs(amount)) >= base {
		amount, power = amount/base, power+1
	}
	decimals := 0
	if math.Abs(amount) < 10 {
		decimals = 1
	}
	return strings.TrimSuffix(strconv.FormatFloat(amount, 'f', decimals, 64), ".0") + suffixes[power]
}
