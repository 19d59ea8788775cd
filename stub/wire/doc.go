// Package wire holds the neutral form of model traffic: what a client asked
// ([Request]), what the model said ([Turn]) and what steptwo made of it
// ([Finding]). The same types serve every API.
//
// A decoded request keeps its mistakes and its order. Fields named At are byte
// offsets into [Request.Body], which [Request.Path] turns into JSON pointers.
package wire
