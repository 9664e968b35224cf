"""Writes or reads the samples with Confluent's own client.

usage: witness.py write|read BROKERS REGISTRY TOPIC

A record's "subject" header names its sample.
"""

import sys

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import (
    SchemaRegistryClient,
    header_schema_id_serializer,
    prefix_schema_id_serializer,
)
from confluent_kafka.serialization import MessageField, SerializationContext

from samples import samples

TIMEOUT_SECONDS = 60


def write(brokers, registry, topic):
    """Sends each sample as both key and value, with the id as a prefix and in a header."""
    producer = Producer({"bootstrap.servers": brokers})
    for subject, sample in samples(registry).items():
        for framing in (prefix_schema_id_serializer, header_schema_id_serializer):
            conf = {
                "schema.id.serializer": framing,
                "subject.name.strategy": lambda *_: subject,
                # The test registry gives a GUID on lookup, but not on registration.
                "auto.register.schemas": framing is prefix_schema_id_serializer,
            }
            serialize = sample.serializer(conf)
            headers = [("subject", subject.encode())]
            key, value = (
                serialize(sample.value, SerializationContext(topic, field, headers))
                for field in (MessageField.KEY, MessageField.VALUE)
            )
            producer.produce(topic, value, key, partition=0, headers=headers)
    if producer.flush(TIMEOUT_SECONDS):
        sys.exit("not every message was delivered")


def read(brokers, registry, topic):
    """Expects each sample once, with the value that write would have sent."""
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": topic, "enable.auto.commit": False})
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
    expected = samples(registry)
    while expected:
        message = consumer.poll(TIMEOUT_SECONDS)
        if message is None or message.error():
            sys.exit(f"still waiting for {list(expected)}: {message and message.error()}")
        sample = expected.pop(dict(message.headers())["subject"].decode())
        got = sample.deserializer(message.value(), SerializationContext(topic, MessageField.VALUE, message.headers()))
        if got != sample.value:
            sys.exit(f"read {got!r}, want {sample.value!r}")
    consumer.close()


if __name__ == "__main__":
    action, brokers, registry_url, topic = sys.argv[1:]
    {"write": write, "read": read}[action](brokers, SchemaRegistryClient({"url": registry_url}), topic)
