export const kafkaErrors = {
  'kafka-unreachable':
    'Check kafka.brokers, that the brokers advertise addresses this machine can reach, and whether they expect TLS or SASL.',
  'kafka-tls': "Name the authority that signed the broker's certificate in kafka.tls.ca.",
  'kafka-login': 'Check the mechanism, username and password under kafka.sasl.',
  'kafka-denied': 'Grant this user the topics and consumer groups that start with kafka.prefix.',
  'kafka-topic': 'Create or alter the topic as docs/kafka.md describes.',
  'kafka-message-size': "Raise the topic's max.message.bytes to kafka.messageBytes.",
  'second-retrainer': 'Only one process may run retrain. Leave it out of --operators in the others.',
  'store-ahead':
    'This store was built from other topics. Choose another --data, or delete it to rebuild from these.',
  'bad-message': 'Only Plumbline writes to this topic. Send records to the `records` topic.',
} as const;
