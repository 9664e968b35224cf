"""One sample in each format, with Confluent's serializer and deserializer for it."""

import datetime
import decimal
import json
import uuid
from typing import Callable, NamedTuple

from confluent_kafka.schema_registry import Schema, SchemaReference
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format, timestamp_pb2
from google.type import money_pb2

MOMENT = datetime.datetime(2022, 1, 1, 0, 0, 0, 123000, tzinfo=datetime.timezone.utc)


class Sample(NamedTuple):
    value: object
    serializer: Callable  # takes the serializer's settings
    deserializer: Callable


def reference(registry, name, schema_type, schema, references=()):
    registry.register_schema(name, Schema(json.dumps(schema), schema_type, list(references)))
    return SchemaReference(name, name, 1)


def avro_sample(registry, schema, value):
    return Sample(value, lambda conf: AvroSerializer(registry, schema, conf=conf), AvroDeserializer(registry))


def avro_order(registry):
    def record(name, **fields):
        return {"type": "record", "name": name, "fields": [{"name": n, "type": t} for n, t in fields.items()]}

    def logical(base, name, **more):
        return {"type": base, "logicalType": name, **more}

    country = reference(registry, "shop.Country", "AVRO", {"type": "enum", "name": "shop.Country", "symbols": ["DE", "JP"]})
    buyer = reference(registry, "shop.Buyer", "AVRO", record("shop.Buyer", who="string", country="shop.Country"), [country])
    order = record(
        "shop.Order",
        id="long",
        status=["null", "string"],
        total=["null", logical("bytes", "decimal", precision=9, scale=2)],
        placed=logical("long", "timestamp-millis"),
        due=logical("int", "date"),
        slot=logical("long", "time-micros"),
        token=logical("string", "uuid"),
        buyer="shop.Buyer",
        weights={"type": "array", "items": "double"},
        flags={"type": "map", "values": "boolean"},
        blob="bytes",
    )
    value = {
        "id": 9007199254740993,
        "status": "PAID",
        "total": decimal.Decimal("-12.34"),
        "placed": MOMENT,
        "due": datetime.date(2022, 2, 28),
        "slot": datetime.time(14, 5, 0, 250),
        "token": uuid.UUID("00112233-4455-6677-8899-aabbccddeeff"),
        "buyer": {"who": "花子", "country": "JP"},
        "weights": [0.1, 2.5],
        "flags": {"gift": True},
        "blob": b"\xff\x00",
    }
    return avro_sample(registry, Schema(json.dumps(order), "AVRO", [buyer]), value)


def json_user(registry):
    age = reference(registry, "age.json", "JSON", {"type": "integer", "minimum": 0})
    user = {"title": "User", "type": "object", "properties": {"age": {"$ref": "age.json"}}, "required": ["age"]}
    schema = Schema(json.dumps(user), "JSON", [age])
    return Sample(
        {"type": "user_created", "age": 41, "id": 9007199254740993},
        lambda conf: JSONSerializer(schema, registry, conf=conf),
        JSONDeserializer(None, schema_registry_client=registry),
    )


# Descriptors in text form, so that the test needs no protoc.
PROTO_FILES = [
    """name: "pay/card.proto" package: "pay" syntax: "proto3"
    message_type { name: "Card" field { name: "last4" number: 1 type: TYPE_STRING } }""",
    f"""name: "pay/payment.proto" package: "pay" syntax: "proto3"
    dependency: ["pay/card.proto", "{timestamp_pb2.DESCRIPTOR.name}", "{money_pb2.DESCRIPTOR.name}"]
    enum_type {{ name: "State" value {{ name: "NEW" number: 0 }} value {{ name: "DONE" number: 1 }} }}
    message_type {{
      name: "Payment"
      field {{ name: "payment_id" number: 1 type: TYPE_UINT64 }}
      field {{ name: "paid" number: 2 type: TYPE_BOOL }}
      field {{ name: "state" number: 3 type: TYPE_ENUM type_name: ".pay.State" }}
      field {{ name: "card" number: 4 type: TYPE_MESSAGE type_name: ".pay.Card" }}
      field {{ name: "at" number: 5 type: TYPE_MESSAGE type_name: ".google.protobuf.Timestamp" }}
      field {{ name: "amount" number: 6 type: TYPE_MESSAGE type_name: ".google.type.Money" }}
      field {{ name: "deltas" number: 7 type: TYPE_SINT32 label: LABEL_REPEATED }}
    }}
    message_type {{
      name: "Dispute"
      field {{ name: "tags" number: 1 type: TYPE_MESSAGE type_name: "TagsEntry" label: LABEL_REPEATED }}
      nested_type {{
        name: "TagsEntry" options {{ map_entry: true }}
        field {{ name: "key" number: 1 type: TYPE_STRING }}
        field {{ name: "value" number: 2 type: TYPE_STRING }}
      }}
      nested_type {{ name: "Note" }}
      nested_type {{ name: "Refund" field {{ name: "cents" number: 1 type: TYPE_INT64 }} }}
    }}""",
]
for text in PROTO_FILES:
    descriptor_pool.Default().Add(text_format.Parse(text, descriptor_pb2.FileDescriptorProto()))


def protobuf_sample(registry, name, **fields):
    kind = message_factory.GetMessageClass(descriptor_pool.Default().FindMessageTypeByName(name))
    return Sample(
        kind(**fields),
        lambda conf: ProtobufSerializer(kind, registry, conf),
        ProtobufDeserializer(kind, schema_registry_client=registry),
    )


def samples(registry):
    """Each sample, by the subject that it is registered under."""
    return {
        "order": avro_order(registry),
        "blob": avro_sample(registry, '"bytes"', b"abc"),
        "user": json_user(registry),
        "payment": protobuf_sample(
            registry,
            "pay.Payment",
            payment_id=2**64 - 1,
            state="DONE",
            card={"last4": "4242"},
            at=MOMENT,
            amount={"currency_code": "EUR", "units": 3},
            deltas=[-1, 300],
        ),
        "refund": protobuf_sample(registry, "pay.Dispute.Refund", cents=-5),
    }
