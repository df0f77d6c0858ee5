package sam

import (
	"strings"
)

var attributeTypes = map[string]string{"String": "S", "Number": "N", "Binary": "B"}

func (s *source) table() {
	var name any = "id"
	kind := "S"
	if s.has("PrimaryKey") {
		key := s.inner("PrimaryKey")
		if name, kind = key.need("Name"), attributeTypes[key.text("Type")]; kind == "" {
			key.wrong("the Type of PrimaryKey must be String, Number or Binary")
		}
		key.done()
	}
	p := s.move(object{
		"AttributeDefinitions": []any{object{"AttributeName": name, "AttributeType": kind}},
		"KeySchema":            []any{object{"AttributeName": name, "KeyType": "HASH"}},
	}, "PointInTimeRecoverySpecification ProvisionedThroughput SSESpecification TableName")
	if p["ProvisionedThroughput"] == nil {
		p["BillingMode"] = "PAY_PER_REQUEST"
	}
	s.become(s.id, "DynamoDB::Table", set(p, "Tags", tagList(s.inner("Tags").values)))
	s.done()
}

// layer makes a version whose logical id changes with its definition, so that old versions can stay.
func (s *source) layer() {
	definition := clone(s.resource.Body)
	definition["Properties"] = clone(s.values)
	delete(definition, "Metadata")
	id := s.id + digest(object{s.id: definition})
	s.x.renamed[s.id] = id

	p := s.move(object{"LayerName": s.id, "Content": s.location("ContentUri", "S3Bucket", "S3Key", "S3ObjectVersion")},
		"CompatibleArchitectures CompatibleRuntimes Description LayerName LicenseInfo")
	body := s.become(id, "Lambda::LayerVersion", p)
	switch strings.ToLower(s.text("RetentionPolicy")) {
	case "":
		body["DeletionPolicy"] = or(body["DeletionPolicy"], "Retain")
	case "retain":
		body["DeletionPolicy"] = "Retain"
	case "delete":
		body["DeletionPolicy"] = "Delete"
	default:
		s.x.Problems.Errorf(s.node("RetentionPolicy"), "RetentionPolicy must be Retain or Delete")
	}
	s.done()
}
