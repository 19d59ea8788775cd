package server

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHostNames(t *testing.T) {
	local, exposed := start(t, Config{AllowHosts: []string{"CI.example:80"}}), start(t, Config{Exposed: true})
	for host, want := range map[string][2]int{
		"localhost:1": {200, 200}, "LOCALHOST.": {200, 200}, "app.localhost": {200, 200}, "[::1]:80": {200, 200}, "192.0.2.7": {200, 200},
		"steptwo:7222": {403, 200}, "steptwo.ci.svc.cluster.local": {403, 200}, "ci.example": {200, 403},
		"rebound.example": {403, 403}, "localhost.example": {403, 403}, "127.0.0.1.example": {403, 403},
	} {
		assert.Equal(t, want, [2]int{local.status("GET /_steptwo/health", "", "Host", host), exposed.status("GET /v1/models", "", "Host", host)}, host)
	}
}

func TestOtherOriginsAreKeptOut(t *testing.T) {
	f := start(t, Config{AllowOrigins: []string{"HTTP://app.example:5173/"}})
	for _, request := range []string{"POST /v1/chat/completions", "POST /_steptwo/reset", "GET /_steptwo/transcript", "OPTIONS /v1/messages"} {
		for _, header := range [][]string{{"Origin", "http://other.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
			resp, _ := f.send(request, hello, header...)
			assert.Equal(t, http.StatusForbidden, resp.StatusCode, "%s with %s", request, header)
			assert.Empty(t, resp.Header.Get("Access-Control-Allow-Origin"))
		}
	}
	assert.Zero(t, f.control("GET report", "").Requests)
	assert.Equal(t, http.StatusOK, f.status("GET /_steptwo/report", "", "Origin", f.url))
	assert.Equal(t, http.StatusOK, f.status("GET /_steptwo/", "", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"))

	const app = "http://app.example:5173"
	resp, _ := f.send("OPTIONS /v1/messages", "", "Origin", app, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "x-api-key")
	assert.Equal(t, http.StatusNoContent, resp.StatusCode)
	assert.Equal(t, "x-api-key", resp.Header.Get("Access-Control-Allow-Headers"))
	resp, _ = f.send("POST /v1/chat/completions", hello, "Origin", app, "Sec-Fetch-Site", "cross-site")
	assert.Equal(t, app, resp.Header.Get("Access-Control-Allow-Origin"))
	assert.Equal(t, "pass", f.control("GET report", "").Outcome)
}

func TestExposedServerNeedsAToken(t *testing.T) {
	f := start(t, Config{Exposed: true})
	assert.GreaterOrEqual(t, len(f.Token()), 26)
	run := f.create("")
	assert.Equal(t, "OK.", f.ask(run.URL, "A private prompt"), "the model needs none")
	for _, op := range operations {
		request := op.method + " " + controlPrefix + strings.ReplaceAll(op.path, "{id}", run.ID)
		for _, header := range []string{"", "Bearer ", "Bearer " + f.Token()[1:], "Basic " + f.Token()} {
			resp, text := f.send(request, "", "Authorization", header)
			assert.Equal(t, op.path == "health" || op.path == "", resp.StatusCode != http.StatusUnauthorized, request)
			assert.NotContains(t, text, "A private prompt")
		}
	}
	for _, path := range []string{"//_steptwo/report", "/_steptwo/health/../report", "/_steptwo/%72eport", "/_run/" + run.ID + "/../../_steptwo/report"} {
		assert.NotEqual(t, http.StatusOK, f.status("GET "+path, ""), path)
	}
	assert.Equal(t, http.StatusOK, f.control("GET report", "").Status)
	assert.Equal(t, http.StatusUnauthorized, start(t, Config{Token: "chosen"}).status("GET /_steptwo/report", ""))
}

func TestIsLoopback(t *testing.T) {
	for address, want := range map[string]bool{"127.0.0.1": true, "127.8.8.8": true, "::1": true, "0.0.0.0": false, "::": false, "192.0.2.7": false} {
		assert.Equal(t, want, IsLoopback(&net.TCPAddr{IP: net.ParseIP(address)}), address)
	}
}
