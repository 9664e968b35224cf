# Every key of format 1. Users have such files: add to it, but change nothing.
version: 1
default: prod
profiles:
  local:
    brokers: localhost:19092
    tls: true
  prod: # the real one
    brokers: [one.example.com:9093, two.example.com:9093]
    client_id: 007
    broker_map:
      kafka-0.internal:9093: localhost:19093
    tls:
      ca: ca.jks
      ca_password: {env: CA_PASSWORD}
      cert: client.pem
      key: client.key
      store_password: {command: pass show store}
      key_password: {file: key-password}
      skip_hostname: true
      insecure: false
    sasl:
      mechanism: SCRAM-SHA-512
      username: alice
      password: 0123
    registry:
      url: https://registry.example.com
      username: bob
      password: {value: "1.10"}
      headers: {X-Tenant: shop}
      tls: {enabled: true}
    read_only: true
    color: red
    max_bytes: 2GiB
    redact: [$.card]
    topics:
      orders.*:
        type_from: header:kind
        key_format: int64
        value_format: msgpack
        partitioner: murmur2
        redact: $.email
  oauth:
    client_config: client.properties
    sasl:
      token: {command: get-token}
      extensions: {logicalCluster: lkc-1}
      oauth: {token_url: "https://id.example.com/token", client_id: app, client_secret: {env: SECRET}, scope: kafka, audience: shop, tls: {ca: id.pem}}
      aws: {region: eu-west-1, profile: dev, role_arn: "arn:aws:iam::1:role/reader"}
    registry:
      token: {env: TOKEN}
      oauth: {client_id: app}
