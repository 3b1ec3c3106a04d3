"""The DynamoDB table and the S3 bucket."""
