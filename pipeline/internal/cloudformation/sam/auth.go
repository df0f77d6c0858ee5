package sam

import (
	"slices"

	"github.com/belay-run/belay/pipeline/internal/cloudformation/fn"
)

const (
	iamAuthorizer = "AWS_IAM"
	noAuthorizer  = "NONE"
)

// A routeAuth is what an event says of its route, over the API's defaults. It
// waits in the operation, under this key, until all routes are there.
type routeAuth struct {
	event
	authorizer  string
	scopes, key any
}

const routeAuthKey = "\x00auth"

func (a *api) secureRoute(e event, operation object) {
	if !e.has("Auth") {
		return
	}
	if operation[extension+"integration"] == nil {
		return // the route is not SAM's to edit, so Auth is left to be reported
	}
	auth := e.inner("Auth")
	operation[routeAuthKey] = routeAuth{e, auth.text("Authorizer"), auth.take("AuthorizationScopes"), auth.take("ApiKeyRequired")}
	auth.done()
}

// secure declares the API's authorizers, and gives each operation its own.
func (a *api) secure() {
	auth := a.inner("Auth")
	schemes, scopes := object{}, object{}
	if auth.take("EnableIamAuthorizer") == true {
		schemes[iamAuthorizer] = iamScheme()
	}
	authorizers := auth.inner("Authorizers")
	for _, name := range fn.Names(authorizers.values) {
		p := authorizers.inner(name)
		scopes[name], schemes[name] = p.take("AuthorizationScopes"), a.scheme(name, p)
		p.done()
	}
	usual := routeAuth{event{properties: auth}, auth.text("DefaultAuthorizer"), nil, auth.take("ApiKeyRequired")}
	if usual.key == true {
		schemes["api_key"] = keyScheme()
	}
	guardPreflight := auth.take("AddDefaultAuthorizerToCorsPreflight") != false
	a.operations(func(method string, operation object) {
		route, own := operation[routeAuthKey].(routeAuth)
		delete(operation, routeAuthKey)
		if !own && operation["security"] != nil {
			return
		}
		if route.key = or(route.key, usual.key); route.authorizer == "" && (method != "options" || guardPreflight) {
			route.event, route.authorizer = usual.event, usual.authorizer
		}
		route.scopes = or(route.scopes, or(scopes[route.authorizer], []any{}))
		a.guard(operation, route, schemes)
	})
	for name, scheme := range schemes {
		if a.document["swagger"] != nil {
			child(a.document, "securityDefinitions")[name] = scheme
		} else {
			child(a.document, "components", "securitySchemes")[name] = scheme
		}
	}
	auth.done()
}

func (a *api) guard(operation object, route routeAuth, schemes object) {
	var security []any
	if route.authorizer == iamAuthorizer && !a.http {
		schemes[iamAuthorizer] = iamScheme()
		if integration, _ := operation[extension+"integration"].(object); integration["type"] == "aws_proxy" {
			integration["credentials"] = fn.Sub("arn:${AWS::Partition}:iam::*:user/*", nil) // the caller's own
		}
	}
	switch name := route.authorizer; {
	case name == "" || name == noAuthorizer && route.key == true:
	case schemes[name] != nil || name == noAuthorizer:
		security = append(security, object{name: route.scopes})
	default:
		a.x.Problems.Errorf(route.at, "%s has no authorizer %s", a.id, name)
	}
	if route.key == true {
		schemes["api_key"] = keyScheme()
		security = append(security, object{"api_key": []any{}})
	}
	set(operation, "security", security)
}

func keyScheme() object { return object{"type": "apiKey", "name": "x-api-key", "in": "header"} }

func iamScheme() object {
	return object{"type": "apiKey", "name": "Authorization", "in": "header", extension + "authtype": "awsSigv4"}
}

func (a *api) scheme(name string, p properties) object {
	if p.has("JwtConfiguration") {
		jwt := p.inner("JwtConfiguration")
		defer jwt.done()
		config := jwt.move(object{}, "issuer audience Issuer:issuer Audience:audience")
		return object{"type": "oauth2", extension + "authorizer": p.move(object{"type": "jwt", "jwtConfiguration": config}, "IdentitySource:identitySource")}
	}
	identity := p.inner("Identity")
	defer identity.done()
	authorizer := identity.move(object{}, "ReauthorizeEvery:authorizerResultTtlInSeconds ValidationExpression:identityValidationExpression")
	scheme := object{"type": "apiKey", "in": "header", "name": or(identity.take("Header"), "Authorization"), extension + "authorizer": authorizer}
	if p.has("UserPoolArn") {
		authorizer["type"], authorizer["providerARNs"] = "cognito_user_pools", fn.List(p.take("UserPoolArn"))
		scheme[extension+"authtype"] = "cognito_user_pools"
		return scheme
	}
	function := p.need("FunctionArn")
	authorizer["type"], authorizer["authorizerUri"] = "token", invocation("${Function}", object{"Function": function})
	p.move(authorizer, `FunctionInvokeRole:authorizerCredentials AuthorizerPayloadFormatVersion:authorizerPayloadFormatVersion
		EnableSimpleResponses:enableSimpleResponses`)
	if authorizer["enableSimpleResponses"] == false {
		delete(authorizer, "enableSimpleResponses")
	}
	if p.text("FunctionPayloadType") == "REQUEST" || a.http {
		scheme["name"], authorizer["type"] = "Unused", "request"
		set(authorizer, "identitySource", a.identitySources(identity))
	}
	if !a.http {
		scheme[extension+"authtype"] = "custom"
	}
	if p.take("EnableFunctionDefaultPermissions") == true || !a.http && p.take("DisableFunctionDefaultPermissions") != true {
		(&target{source: a.source, name: function}).permit(a.id+name+"AuthorizerPermission", "apigateway.amazonaws.com",
			object{"SourceArn": regionalARN("execute-api", "${"+a.id+"}/authorizers/*", nil)})
	}
	return scheme
}

// identitySources lists the parts of a request that an authorizer is given.
func (a *api) identitySources(identity properties) any {
	var sources []any
	for kind := range slices.Chunk([]string{
		"Headers", "method.request.header.", "$request.header.",
		"QueryStrings", "method.request.querystring.", "$request.querystring.",
		"StageVariables", "stageVariables.", "$stageVariables.",
		"Context", "context.", "$context.",
	}, 3) {
		start := kind[1]
		if a.http {
			start = kind[2]
		}
		for _, name := range fn.List(identity.take(kind[0])) {
			sources = append(sources, fn.New("Join", "", []any{start, name}))
		}
	}
	if a.http || sources == nil {
		return sources
	}
	return fn.New("Join", ", ", sources)
}
