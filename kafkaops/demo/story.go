package demo

import "time"

// The topics.
const (
	SensorData  = "sensor-data"
	UserEvents  = "user-events"
	Orders      = "orders"
	Payments    = "payments"
	Shipments   = "shipments"
	DeadLetters = "orders.dlq"
)

// What there is to find in the demo. It is the same in every run.
const (
	// TracedOrder is the key of an order that is in all four order topics: its
	// card was declined, it was dead-lettered, then it was paid and shipped.
	TracedOrder = "ord-48213"
	// TraceHeader has one value in all the messages of an order.
	TraceHeader = "correlation-id"

	// StuckGroup reads Orders, and cannot get past the message with the key
	// StuckOrder, which is JSON among Avro. HealthyGroup keeps up.
	StuckGroup   = "fulfilment-service"
	StuckOrder   = "ord-51077"
	HealthyGroup = "order-analytics"

	// ChangedType, in UserEvents, lost VanishedField and gained AppearedField.
	ChangedType   = "user_created"
	VanishedField = "$.user.country"
	AppearedField = "$.user.countryCode"

	// QuietType, in SensorData, came steadily and then stopped. RareType
	// has a handful of messages, and the next is at least 20 minutes away.
	QuietType = "heartbeat"
	RareType  = "alert"
)

// How long before the start each thing happened.
const (
	backlogAge     = 3 * time.Hour
	tracedOrderAge = 52*time.Minute + 17*time.Second
	shapeChangeAge = 34 * time.Minute
	stuckOrderAge  = 23*time.Minute + 41*time.Second
	quietAge       = 12 * time.Minute
)
