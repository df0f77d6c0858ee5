abi:         1
name:        "messaging"
description: "SQS queues and SNS topics, under CloudFormation's type names"

// Templates write numbers and booleans with or without quotes.
let Number = int | =~"^[0-9]+$"
let Flag = bool | "true" | "false"
let TagList = [...{Key!: string, Value!: string | number | bool}]

types: "AWS::SQS::Queue": {
	description: "An SQS queue"
	realm:       "aws"
	#Spec: {
		// By default the bundle's name and the resource's address.
		QueueName?:                     string @belay(replace)
		FifoQueue?:                     Flag
		ContentBasedDeduplication?:     Flag
		DelaySeconds?:                  Number
		MaximumMessageSize?:            Number
		MessageRetentionPeriod?:        Number
		ReceiveMessageWaitTimeSeconds?: Number
		VisibilityTimeout?:             Number
		KmsMasterKeyId?:                string
		RedrivePolicy?: {deadLetterTargetArn!: string, maxReceiveCount!: Number}
		Tags?: TagList
	}
	#Outputs: {Ref: string, Arn: string, QueueName: string, QueueUrl: string}
	identity: #"spec?.QueueName == nil ? "" : "queue:" + spec.QueueName"#
	grants:   #"{aws: ["sqs:*"]}"#
	own:      true
}

types: "AWS::SNS::Topic": {
	description: "An SNS topic, with its subscriptions"
	realm:       "aws"
	#Spec: {
		// By default the bundle's name and the resource's address.
		TopicName?:                 string @belay(replace)
		FifoTopic?:                 Flag
		ContentBasedDeduplication?: Flag
		DisplayName?:               string
		KmsMasterKeyId?:            string
		Subscription?: [...{Protocol!: string, Endpoint!: string}]
		Tags?: TagList
	}
	#Outputs: {Ref: string, TopicArn: string, TopicName: string}
	identity: #"spec?.TopicName == nil ? "" : "topic:" + spec.TopicName"#
	grants:   #"{aws: ["sns:*", "sts:GetCallerIdentity"]}"#
	own:      true
}
