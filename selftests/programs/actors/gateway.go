// SPDX-License-Identifier: GPL-2.0-only

// A Go server in nginx's place. Any of its threads may serve any request.
package main

import (
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
)

func main() {
	backend := url.URL{Scheme: "http", Host: "127.0.0.1:8081"}
	proxy := httputil.NewSingleHostReverseProxy(&backend)
	log.Fatal(http.ListenAndServe("127.0.0.1:8080", proxy))
}
