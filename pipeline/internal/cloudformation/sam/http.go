package sam

import (
	"maps"
	"strings"

	"github.com/belay-run/belay/pipeline/internal/cloudformation/fn"
)

func (e event) httpRoute() {
	a := e.api("ApiId", "HttpApi", "ServerlessHttpApi")
	if a == nil {
		return
	}
	if a.implicit {
		maps.Copy(child(a.values, "Tags"), e.to.propagated)
	}
	path, method := "$default", "any"
	if e.has("Path") || e.has("Method") {
		path, method = e.endpoint()
	}
	a.permit(e, e.id+"Permission", path, method)
	operation := a.route(e, path, method,
		e.move(object{"payloadFormatVersion": "2.0"}, "PayloadFormatVersion:payloadFormatVersion TimeoutInMillis:timeoutInMillis"))
	if path == "$default" && method == "any" {
		operation["isDefaultRoute"] = true
	}
	var parameters []any
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		parameters = append(parameters, object{"name": strings.TrimSuffix(match[1], "+"), "in": "path", "required": true})
	}
	if operation["parameters"] == nil {
		set(operation, "parameters", parameters)
	}
	if settings, ok := e.values["RouteSettings"].(object); ok {
		route := path
		if path != "$default" {
			route = strings.ToUpper(method) + " " + path
		}
		all := child(a.values, "RouteSettings")
		all[route] = overlay(all[route], settings)
		e.take("RouteSettings")
	}
	a.secureRoute(e, operation)
}

func (a *api) finishHTTP(p object) {
	stage := a.move(object{"ApiId": fn.Ref(a.id), "AutoDeploy": true, "StageName": "$default"},
		"AccessLogSettings DefaultRouteSettings RouteSettings StageName StageVariables")
	if a.document != nil {
		stage["Tags"] = a.tagDocument()
		set(child(a.document, "info"), "title", a.take("Name"))
		set(child(a.document, "info"), "description", a.take("Description"))
		if a.has("DisableExecuteApiEndpoint") {
			a.document["servers"] = append(fn.List(a.document["servers"]),
				object{extension + "endpoint-configuration": object{"disableExecuteApiEndpoint": a.take("DisableExecuteApiEndpoint")}})
		}
		a.httpCORS()
		a.secure()
	}
	a.become(a.id, "ApiGatewayV2::Api", a.move(p, "FailOnWarnings"))
	a.addStage("ApiGatewayV2::Stage", stage)
}

// tagDocument puts the API's tags into its document, and returns them.
func (a *api) tagDocument() object {
	tags := clone(a.inner("Tags").values)
	tags["httpapi:createdBy"] = "SAM"
	for _, name := range fn.Names(tags) {
		a.document["tags"] = append(fn.List(a.document["tags"]), object{"name": name, extension + "tag-value": tags[name]})
	}
	return tags
}

func (a *api) httpCORS() {
	switch a.values["CorsConfiguration"].(type) {
	case bool:
		if a.take("CorsConfiguration") == true {
			a.document[extension+"cors"] = object{"allowOrigins": []any{"*"}}
		}
	case object:
		given := a.inner("CorsConfiguration")
		given.move(child(a.document, extension+"cors"), `AllowCredentials:allowCredentials AllowHeaders:allowHeaders
			AllowMethods:allowMethods AllowOrigins:allowOrigins ExposeHeaders:exposeHeaders MaxAge:maxAge`)
		given.done()
	}
}
