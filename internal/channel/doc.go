// Package channel has a package for each way of reaching Cursor. Its own tests hold them all to the contract.
package channel
