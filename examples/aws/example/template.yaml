Parameters:
  Timeout: {Type: Number, Default: 30, MaxValue: 43200}

Resources:
  Placed:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: !Sub Orders in ${AWS::Region}
      Subscription:
        - {Protocol: sqs, Endpoint: !GetAtt Work.Arn}
  Work:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: !Ref Timeout
      RedrivePolicy: {deadLetterTargetArn: !GetAtt Failed.Arn, maxReceiveCount: 5}
  Failed:
    Type: AWS::SQS::Queue
    Properties:
      Tags:
        - {Key: team, Value: orders}

Outputs:
  QueueUrl: {Value: !Ref Work}
  TopicArn: {Value: !Ref Placed}
