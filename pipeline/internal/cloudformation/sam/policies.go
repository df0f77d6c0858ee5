package sam

import (
	"regexp"
	"slices"
	"strings"

	"github.com/belay-run/belay/pipeline/internal/cloudformation/fn"
)

// The managed policies that templates commonly give by name. IAM keeps some under a path.
var (
	servicePolicies = strings.Fields(`
		AWSLambdaBasicExecutionRole AWSLambdaBasicDurableExecutionRolePolicy AWSLambdaDynamoDBExecutionRole
		AWSLambdaENIManagementAccess AWSLambdaKinesisExecutionRole AWSLambdaMSKExecutionRole AWSLambdaRole
		AWSLambdaSQSQueueExecutionRole AWSLambdaVPCAccessExecutionRole AmazonAPIGatewayPushToCloudWatchLogs
		AWSCodeDeployRoleForLambda AWSConfigRulesExecutionRole AmazonS3ObjectLambdaExecutionRolePolicy`)
	plainPolicies = strings.Fields(`
		AdministratorAccess PowerUserAccess ReadOnlyAccess SecretsManagerReadWrite SecurityAudit
		AWSLambdaExecute AWSLambda_FullAccess AWSLambda_ReadOnlyAccess AWSLambdaInvocation-DynamoDB
		AWSStepFunctionsFullAccess AWSStepFunctionsReadOnlyAccess AWSXRayDaemonWriteAccess AWSXrayWriteOnlyAccess
		AmazonAPIGatewayInvokeFullAccess AmazonCognitoPowerUser AmazonDynamoDBFullAccess AmazonDynamoDBReadOnlyAccess
		AmazonEC2FullAccess AmazonEC2ReadOnlyAccess AmazonEventBridgeFullAccess AmazonKinesisFullAccess
		AmazonKinesisReadOnlyAccess AmazonRDSDataFullAccess AmazonRDSFullAccess AmazonRDSReadOnlyAccess
		AmazonS3FullAccess AmazonS3ReadOnlyAccess AmazonSESFullAccess AmazonSNSFullAccess AmazonSNSReadOnlyAccess
		AmazonSQSFullAccess AmazonSQSReadOnlyAccess AmazonSSMFullAccess AmazonSSMReadOnlyAccess
		CloudWatchFullAccess CloudWatchLambdaInsightsExecutionRolePolicy CloudWatchLogsFullAccess CloudWatchReadOnlyAccess`)
)

// managedPolicy returns the ARN of a policy of AWS's, or nil if it is not one that belay knows.
func managedPolicy(name string) any {
	if slices.Contains(servicePolicies, name) {
		name = "service-role/" + name
	} else if !slices.Contains(plainPolicies, name) {
		return nil
	}
	return fn.Sub("arn:${AWS::Partition}:iam::aws:policy/"+name, nil)
}

// A policyTemplate allows a service's actions on resources, in which ${Name} is an argument.
type policyTemplate struct{ service, actions, resources string }

const (
	here    = ":${AWS::Region}:${AWS::AccountId}:"
	buckets = "s3:::${BucketName} s3:::${BucketName}/*"
	tables  = "dynamodb" + here + "table/${TableName} dynamodb" + here + "table/${TableName}/index/*"
	reading = "GetObject ListBucket GetBucketLocation GetObjectVersion"
)

var policyTemplates = map[string]policyTemplate{
	"S3ReadPolicy":  {"s3", reading + " GetLifecycleConfiguration", buckets},
	"S3WritePolicy": {"s3", "PutObject PutObjectAcl PutLifecycleConfiguration", buckets},
	"S3CrudPolicy":  {"s3", reading + " PutObject PutObjectAcl GetLifecycleConfiguration PutLifecycleConfiguration DeleteObject", buckets},

	"DynamoDBReadPolicy":  {"dynamodb", "GetItem Scan Query BatchGetItem DescribeTable", tables},
	"DynamoDBWritePolicy": {"dynamodb", "PutItem UpdateItem BatchWriteItem", tables},
	"DynamoDBCrudPolicy": {
		"dynamodb", "GetItem DeleteItem PutItem Scan Query UpdateItem BatchWriteItem BatchGetItem DescribeTable ConditionCheckItem", tables,
	},

	"SQSSendMessagePolicy": {"sqs", "SendMessage*", "sqs" + here + "${QueueName}"},
	"SQSPollerPolicy": {
		"sqs", "ChangeMessageVisibility ChangeMessageVisibilityBatch DeleteMessage DeleteMessageBatch GetQueueAttributes ReceiveMessage",
		"sqs" + here + "${QueueName}",
	},

	"SNSPublishMessagePolicy":               {"sns", "Publish", "sns" + here + "${TopicName}"},
	"LambdaInvokePolicy":                    {"lambda", "InvokeFunction", "lambda" + here + "function:${FunctionName}*"},
	"StepFunctionsExecutionPolicy":          {"states", "StartExecution", "states" + here + "stateMachine:${StateMachineName}"},
	"EventBridgePutEventsPolicy":            {"events", "PutEvents", "events" + here + "event-bus/${EventBusName}"},
	"KMSDecryptPolicy":                      {"kms", "Decrypt", "kms" + here + "key/${KeyId}"},
	"AWSSecretsManagerGetSecretValuePolicy": {"secretsmanager", "GetSecretValue", "${SecretArn}"},
	"CloudWatchPutMetricPolicy":             {"cloudwatch", "PutMetricData", "*"},
}

var argument = regexp.MustCompile(`\$\{(\w+)\}`)

// document returns a policy document as it is, and expands a policy template. One
// that belay doesn't know stays too, so that its references still count.
func (s *source) document(policy any) any {
	use, _ := policy.(object)
	if len(use) != 1 || use["Statement"] != nil {
		return policy
	}
	name := fn.Names(use)[0]
	template, known := policyTemplates[name]
	if !known {
		s.x.skip(s.node("Policies"), "the policy template "+name)
		return policy
	}
	given, _ := use[name].(object)
	var actions, resources []any
	for action := range strings.FieldsSeq(template.actions) {
		actions = append(actions, template.service+":"+action)
	}
	for resource := range strings.FieldsSeq(template.resources) {
		variables := object{}
		for _, match := range argument.FindAllStringSubmatch(resource, -1) {
			if variables[match[1]] = or(given[match[1]], ""); given[match[1]] == nil {
				s.x.Problems.Errorf(s.node("Policies"), "the policy template %s needs %s", name, match[1])
			}
		}
		if strings.Contains(resource, ":") {
			resource = "arn:${AWS::Partition}:" + resource
		}
		resources = append(resources, fn.Sub(resource, variables))
	}
	statement := allow(actions, resources)
	if len(resources) == 1 {
		statement["Resource"] = resources[0]
	}
	if template.service == "events" || template.service == "kms" {
		statement["Action"] = actions[0] // as SAM writes it, so that adopting its stack changes nothing
	}
	return object{"Statement": []any{statement}}
}
