addresses: [192.0.2.3]
