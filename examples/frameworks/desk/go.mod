module github.com/steptwo/steptwo/examples/frameworks/desk

go 1.26.0
